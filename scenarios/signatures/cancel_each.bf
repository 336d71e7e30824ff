badflow 1
# A stopped QP cancels the named request of any kind, anywhere in its ring, and that completes as what it was.
needs signature
vary request args = write "post a op=write", write_imm "post a op=write_imm", send_imm "post a op=send_imm", \
  read "post a op=read", cmp_swap "post a op=cmp_swap", fetch_add "post a op=fetch_add", memcpy "post_memcpy a"
vary way cq before = plain plain ring.dvqp_sq_wqe_cnt, wrapped ex ring.dvqp_sq_wqe_cnt*2-8
when request=memcpy: needs memcpy

queue = create_cq via=$cq
a, b = pair scatter=off qp_flags=sig_pipelining cq=queue max_send_wr=8
ring = init_obj a
near = reg_mr pd=a len=516
key = create_mkey pd=a mkey_flags=indirect|signature
post_mkey a mkey=key sge=near:0:516 mem_sig=crc32 check_mask=0xf0
settle
repeat $before
  post a api=wr op=write len=8
  poll a
end
batch a api=wr
  post a op=write sge=key:0:512 flags=none
  first = post a op=write len=200 flags=signaled|fence|inline
  dropped = $args
  last = post a op=write
end
settle
cancelled = cancel a dropped
modify_qp a state=rts
settle
expect cancelled count=1
expect first status=success data=first
expect dropped status=success
expect last status=success data=last

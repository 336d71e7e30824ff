badflow 1
# A stopped QP cancels a request, while another thread posts to it.
needs signature
vary order args = cancel_first "", cancel_last "schedule=2"

a, b = pair scatter=off qp_flags=sig_pipelining
near = reg_mr pd=a len=516
key = create_mkey pd=a mkey_flags=indirect|signature
post_mkey a mkey=key sge=near:0:516 mem_sig=crc32 check_mask=0xf0
settle
batch a api=wr
  post a op=write sge=key:0:512 flags=none
  dropped = post a op=write flags=signaled|fence
end
settle
parallel $args
  cancelled = cancel a dropped
  last = post a api=wr op=write
end
modify_qp a state=rts
settle
expect cancelled count=1
expect last status=success

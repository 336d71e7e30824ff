badflow 1
# Cancelling a request reads nothing beyond the end of the ring. Only ASan shows it.
needs mlx5, signature

a, b = pair qp_flags=sig_pipelining max_send_wr=8
repeat 57
  post a api=wr op=write
  settle
end
key = create_mkey pd=a mkey_flags=indirect|signature
post_mkey a mkey=key wire_sig=crc32 len=512
post a op=read sge=key:0:516
post a api=wr op=write flags=signaled|fence
w = post a api=wr op=write
settle
cancel a w

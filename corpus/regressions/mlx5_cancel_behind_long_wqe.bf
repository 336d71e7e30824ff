badflow 1
# A request can be cancelled behind one that takes several blocks of the ring, whatever lay there before.
needs mlx5, signature

a, b = pair qp_flags=sig_pipelining
repeat 2
  connect a b
  key = create_mkey pd=a mkey_flags=indirect|signature
  post_mkey a mkey=key wire_sig=crc32 len=512
  post a op=read sge=key:0:516
  post a api=wr op=write len=i*120+8 flags=signaled|fence|inline
  w = post a api=wr op=write
  settle
  cancel a w
end

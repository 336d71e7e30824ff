badflow 1
# With MLX5_QP_SIGNATURE, a cancelled WQE is signed again.
needs virtual, mlx5, signature

open_device env_qp_signature=yes
a, b = pair qp_flags=sig_pipelining
key = create_mkey pd=a mkey_flags=indirect|signature
post_mkey a mkey=key wire_sig=crc32 len=512
post a op=read sge=key:0:516
w = post a api=wr op=write flags=signaled|fence
settle
cancel a w
modify_qp a state=rts

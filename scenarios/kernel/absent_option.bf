badflow 1
# An option that needs what its context's device lacks is refused, and leaves nothing behind.
needs virtual
vary case lacks need call = builder atomic mlx5 "create_qp ops=cmp_swap", adder atomic mlx5 "create_qp ops=fetch_add", \
  memcpy memcpy mlx5 "create_qp ops=memcpy", pipelining sqd2rts mlx5 "create_qp qp_flags=sig_pipelining", \
  signature signature mlx5 "create_mkey mkey_flags=indirect|signature", \
  wallclock clock_info mlx5 "create_cq readers=wallclock", ece ece mlx5 "set_ece a ece=0x10000001", \
  atomic atomic mlx5 "post a api=post_send op=fetch_add", pad cqe_pad mlx5 "create_cq cqe_size=128 cq_flags=pad", \
  compression cqe_compression mlx5 "create_cq compression=hash", \
  wide wide_wqe efa "create_qp max_inline=80", read read efa "create_qp ops=read", write write efa "create_qp ops=write"
needs $need

choose lacks=$lacks
open_device
a, b = pair
refused = $call
r = post_recv b
w = post a
settle
expect refused result=refused
expect r status=success data=w

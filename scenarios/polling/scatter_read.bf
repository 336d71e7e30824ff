badflow 1
# The answer to a small read or atomic that travels in the CQE lands exactly where it should.
needs scatter_to_cqe
vary size = 64, 128
vary request args = read_1 "op=read len=1", read_32 "op=read len=32 sges=3", read_33 "op=read len=33", \
  read_64 "op=read len=64 sges=2", read_65 "op=read len=65", atomic "op=fetch_add"
vary how option = allowed "scatter=on", all_signalled "sig_all=yes"
vary api = post_send, wr

near = create_cq cqe_size=$size
a, b = pair cq=near max_send_sge=3 $option
w = post a api=$api $args
settle
expect w status=success data=w

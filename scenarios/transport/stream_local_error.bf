badflow 1
# A request that fails before it leaves stops its stream, and another stream still delivers.
needs dci_streams, model

a, b = pair type=dc log_streams=2 log_errored=1
source = reg_mr
bad = post a stream=3 sge=source:-7:1
settle
r = post_recv b
w = post a
settle
expect bad status=loc_prot_err
expect r status=success data=w

badflow 1
# An SGE of no bytes in an SRQ takes no bytes.
needs mlx5, srq

shared = create_srq
a, b = pair srq=shared
post_recv shared len=0
post a

badflow 1
# A QP whose send cannot drain, since the peer has no receive, can still be reset or put in error.
needs rc !mlx5 !iwarp
vary to = reset, err

a, b = pair type=rc rnr_retry=7
post a
settle
modify_qp a state=sqd
move = modify_qp a state=$to
settle
expect move result=ok
expect a state=$to

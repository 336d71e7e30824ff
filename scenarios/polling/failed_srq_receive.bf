badflow 1
# A receive of an SRQ that fails has its own wr_id and frees its slot, by each way to poll and to find the SRQ.
needs srq, model, mlx5
vary cq = plain, ex
vary version = no, yes
vary type to = rc shared, xrc b
when version=yes: needs virtual

choose cqe_version_0=$version
open_device
far = create_cq via=$cq side=peer
when type=rc: shared = create_srq max_wr=3 side=peer
when type=rc: a, b = pair srq=shared peer_cq=far
when type=xrc: a, b = pair type=xrc peer_cq=far max_recv_wr=3
good = post_recv $to
short = post_recv $to len=100
post a
post a len=200
settle
repeat 3: again = post_recv $to
expect good status=success
expect short status=loc_len_err
expect again result=ok

badflow 1
# Each page fault of one message takes an entry of the CQ, and enough of them overrun it.
needs virtual, mlx5
vary faults rounds = few 2, many 40

q = create_cq side=peer cqe=30
s = create_srq side=peer max_wr=50
a, b = pair srq=s peer_cq=q
repeat 50: post_recv s
choose page_faults=255
post a
repeat $rounds
  choose page_faults=255
  settle poll=no
end
when faults=few: expect b state=rts
when faults=many: expect q event=cq_err

badflow 1
# Destroying a QP with unpolled completions harms none of another QP's on the same CQ.
vary cq = plain, ex
vary api = post_send, wr
vary order first second = victim_first a c, victim_last c a
vary rounds = 1, 3
vary side = sends, receives
when api=wr: needs wr_api
when cq=ex: needs cq_ex

when side=sends: queue = create_cq via=$cq
when side=receives: queue = create_cq via=$cq side=peer
when side=sends: a, b = pair cq=queue
when side=sends: c, d = pair cq=queue
when side=receives: a, b = pair peer_cq=queue
when side=receives: c, d = pair peer_cq=queue
repeat $rounds
  post_recv b
  r = post_recv d
  post $first api=$api
  post $second api=$api
end
settle poll=no
when side=sends: destroy a
when side=receives: destroy b
settle
repeat 3: r2 = post_recv d
repeat 3: w = post c api=$api
settle
expect r status=success
expect w status=success completions=3
expect r2 status=success

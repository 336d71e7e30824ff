badflow 1
# Completions arrive from whichever of EFA's sub-CQs the device uses, however many there are.
needs model, efa
vary count further = one 0, two 5, four 11
vary ids = no, yes
vary cq args = plain via=plain, extended via=ex, unlocked "via=ex cq_flags=single_threaded"
when count!=two: needs virtual
when ids=yes: needs virtual

when count=one: choose sub_cqs=1
when count=four: choose sub_cqs=4
choose long_ids=$ids junk=1
open_device
q = create_cq cqe=16 $args
a, b = pair cq=q peer_cq=q
choose sub_cq=$further
c, d = pair cq=q peer_cq=q
repeat 12
  r = post_recv b
  post_recv d
  w = post a api=post_send
  v = post c api=wr
  settle query=no
  expect r status=success data=w
end
other = alloc_pd
foreign = reg_mr pd=other
bad = post c sge=foreign:0:64
settle
expect v status=success completions=12
expect bad status=loc_prot_err

badflow 1
# An armed CQ notifies once for its next completion, and an unarmed one not at all.
needs channel
vary api = post_send, wr
vary via = plain, ex
vary type = reliable, ud
vary armed = yes, no
when api=wr: needs wr_api
when via=ex: needs cq_ex
when type=reliable via=plain armed=yes: mirrors test_cq_events_srd

events = create_channel side=peer
queue = create_cq channel=events via=$via
a, b = pair type=$type peer_cq=queue
repeat 5
  when armed=yes: arm_cq queue
  repeat 2: r = post_recv b
  repeat 2: w = post a api=$api
  first = get_cq_event events
  settle query=no
  second = get_cq_event events
  when armed=yes: expect first result=ok
  when armed=no: expect first result=eagain
  expect second result=eagain
  expect r status=success
end

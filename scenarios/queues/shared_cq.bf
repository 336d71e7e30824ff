badflow 1
# Many queues on one CQ each get their own completions, with the right QP and wr_id.
needs loopback
vary via = plain, ex
vary api = post_send, wr
vary type = reliable, ud
when api=wr: needs wr_api
when via=ex: needs cq_ex

queue = create_cq cqe=128 via=$via
a, b = pair type=$type cq=queue peer_cq=queue
c, d = pair type=$type cq=queue peer_cq=queue
repeat 5
  r1 = post_recv b
  r2 = post_recv c
  w1 = post a api=$api len=i+1
  w2 = post d api=$api len=i+33
end
settle
expect queue completions=20
expect r1 data=w1 if=rc
expect r2 data=w2 if=rc

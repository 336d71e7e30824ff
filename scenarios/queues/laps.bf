badflow 1
# Requests of changing length keep their data and order over several laps of every ring.
vary type = reliable, ud, uc
vary api = post_send, wr
vary cq = plain, ex
vary burst = 1, 3
when api=wr: needs wr_api
when cq=ex: needs cq_ex

near = create_cq cqe=8 via=$cq
far = create_cq cqe=8 via=$cq side=peer
a, b = pair type=$type cq=near peer_cq=far max_send_wr=4 max_recv_wr=4
repeat 24
  repeat $burst: r = post_recv b len=200 sges=2
  repeat $burst: w = post a api=$api len=i*40+9 sges=2
  settle query=no
  expect r status=success
  expect r data=w if=rc
end
expect w status=success

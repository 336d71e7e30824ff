badflow 1
# A configuration of several blocks works wherever the end of the send queue cuts it.
needs mkey
vary layout = list, interleaved
vary before = 0..15
vary entries = 2, 7

a, b = pair scatter=off max_send_wr=2
key = create_mkey pd=b max_entries=8
repeat $before
  post b api=wr op=write len=8
  poll b
end
repeat 2
  post_mkey b mkey=key layout=$layout len=112 sges=$entries skip=4 rounds=2
  settle query=no
  w = post a op=write len=key.len remote=key:0
  settle query=no
  expect w status=success data=w
end

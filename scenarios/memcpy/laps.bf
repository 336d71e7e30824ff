badflow 1
# Copies between other requests stay right over several laps of a small send queue.
needs memcpy
vary between = 0..3
vary flags = signaled, signaled|fence

a, b = pair max_send_wr=4
repeat 12
  copy = post_memcpy a len=i*8+1 flags=$flags
  repeat $between: post a op=write len=24 flags=signaled|inline
  settle query=no
end
expect copy status=success data=copy

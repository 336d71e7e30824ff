badflow 1
# Inline data of several SGEs stays whole wherever the end of the ring cuts it.
needs virtual, rc
vary lead = 0..6

a, b = pair max_send_wr=8 max_send_sge=6 max_inline=96
repeat $lead: post a api=post_send op=write len=8
repeat 200
  post a api=post_send op=write len=77 sges=6 flags=signaled|inline
  settle query=no
end
w = post a op=write
settle
expect w status=success

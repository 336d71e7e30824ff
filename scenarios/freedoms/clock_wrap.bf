badflow 1
# Timestamps keep rising as the device's clock passes a power of two.
needs virtual, timestamp
vary bits = 31, 32, 41, 48
vary set readers = cycles timestamp, wallclock wallclock, both "timestamp|wallclock"

choose clock_wrap=$bits
q = create_cq readers=$readers
a, b = pair cq=q peer_cq=q
repeat 4
  r = post_recv b
  w = post a
end
settle
expect r status=success completions=4

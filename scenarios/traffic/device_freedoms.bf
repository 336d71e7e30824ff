badflow 1
# Traffic is the same whenever the device runs and wherever it puts its rings.
needs model
vary choice args = eager "eager=yes", one_by_one "burst=1", offset "ring_offset=1", far_offset "ring_offset=7", \
  no_scatter "no_scatter=yes"
vary api = post_send, wr
when choice=one_by_one: needs virtual

choose $args
a, b = pair
repeat 3
  repeat 12: r = post_recv b
  repeat 12: w = post a api=$api len=i*5+1
  settle query=no
end
expect r status=success
expect r data=w if=rc

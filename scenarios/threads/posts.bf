badflow 1
# Threads that post to one QP each get all their requests through, whichever call they use.
vary apis first second = post_send post_send post_send, wr wr wr, mixed post_send wr
vary schedule args = in_turn "", switching "schedule=7 switches=4"
when apis!=post_send: needs wr_api

a, b = pair
repeat 4: post_recv b
parallel $args
  repeat 2: v = post a api=$first
  repeat 2: w = post a api=$second
end
settle
expect v status=success completions=2
expect w status=success completions=2

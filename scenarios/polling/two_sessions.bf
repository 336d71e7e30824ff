badflow 1
# Sessions on two CQs do not disturb each other.
needs cq_ex
vary type = reliable, ud

near = create_cq via=ex
far = create_cq via=ex side=peer
a, b = pair type=$type cq=near peer_cq=far
repeat 3: r = post_recv b
repeat 3: w = post a op=send len=i+8
settle poll=no
start_poll near
start_poll far
repeat 2
  next_poll far
  next_poll near
end
end_poll near
end_poll far
expect w completions=3
expect r completions=3

badflow 1
# Two threads that each keep to a thread domain share nothing that lacks a lock.
needs parent_domain
vary schedule args = in_turn "", switching "schedule=8 switches=4"

one = alloc_td
two = alloc_td
first = parent_domain td=one
second = parent_domain td=two
a, b = pair pd=first
c, d = pair pd=second
parallel $args
  thread
    post_recv b
    v = post a
    poll a
  end
  thread
    post_recv d
    w = post c
    poll c
  end
end
settle
expect v status=success
expect w status=success

badflow 1
# Threads may create and destroy objects that share a channel, or what their PD makes on first use.
vary part need make = channel channel "create_cq channel=events", memcpy memcpy "create_qp pd=domain cq=queue ops=memcpy"
vary calls = create, destroy, create_first, destroy_first
vary schedule args = in_turn "", switching "schedule=3 switches=2"
omit part=memcpy calls!=create
needs $need

when part=channel: events = create_channel
when part=memcpy: domain = alloc_pd
when part=memcpy: queue = create_cq
when calls!=create: old = $make
when calls=destroy: older = $make
parallel $args
  when calls=create|create_first: x = $make
  when calls=destroy|destroy_first: x = destroy old
  when calls=create|destroy_first: y = $make
  when calls=create_first: y = destroy old
  when calls=destroy: y = destroy older
end
expect x result=ok
expect y result=ok

badflow 1
# A channel stays while it has a CQ, whatever other threads do to its other CQs.
needs channel
vary order args = channel_first "", channel_last "schedule=2"

events = create_channel
old = create_cq channel=events
kept = create_cq channel=events
parallel $args
  refusal = destroy events
  gone = destroy old
end
expect refusal result=ebusy
expect gone result=ok

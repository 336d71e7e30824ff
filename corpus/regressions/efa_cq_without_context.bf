badflow 1
# A CQ from efadv_create_cq has no cq_context.
needs efa
events = create_channel
create_cq channel=events via=dv

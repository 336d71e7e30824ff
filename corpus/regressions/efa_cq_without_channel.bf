badflow 1
# A CQ from efadv_create_cq points to its channel.
needs efa
events = create_channel
create_cq channel=events via=dv

badflow 1
# A CQ from efadv_create_cq has no cq_context.
needs efa
create_cq via=dv

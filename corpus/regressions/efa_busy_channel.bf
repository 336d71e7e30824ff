badflow 1
# A completion channel cannot be destroyed while a CQ uses it.
needs efa, cq_ex

events = create_channel
queue = create_cq channel=events via=dv
destroy events

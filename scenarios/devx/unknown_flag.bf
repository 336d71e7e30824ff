badflow 1
# A flag that has no meaning is refused.
needs devx
vary object = uar, uar_nc, uar_dedicated, var, pacing, event_channel

bad = create_devx devx_object=$object devx_unknown_flag=yes
create_devx devx_object=$object
expect bad result=refused

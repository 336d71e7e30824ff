badflow 1
# Live DevX objects have numbers of their own, and those that are destroyed leave nothing behind.
needs devx
vary object = uar, uar_nc, uar_dedicated, var, var_tlp, pacing, pacing_dedicated, reserved_qpn, msi_vector, eq, \
  cmd_comp, event_channel, cookie_channel, pd, transport_domain, flow_counter, qpn_range, cq

first = create_devx devx_object=$object
when object=msi_vector|eq: expect first result=refused
when object!=msi_vector|eq|var_tlp|uar_dedicated: expect first result=ok if=model
# The judge knows which libraries are too old for these.
when object=var_tlp|uar_dedicated: expect first result=ok|eopnotsupp if=model
repeat 9
  create_devx devx_object=$object pacing_rate=1000+i
end
when object!=msi_vector|eq: destroy first
repeat 9
  brief = create_devx devx_object=$object
  when object!=msi_vector|eq: destroy brief
end

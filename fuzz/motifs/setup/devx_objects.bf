badflow 1
# DevX objects that come and go around a failure.
weight 2
needs devx
vary object = uar, uar_nc, uar_dedicated, var, var_tlp, pacing, pacing_dedicated, reserved_qpn, \
	pd, transport_domain, flow_counter, qpn_range, cq
vary import needs = no "", yes devx_export

u = reg_umem
when maybe=yes: create_devx devx_object=cq umem=u
repeat $few: x = create_devx devx_object=$object
when maybe=yes: include fail_call
y = create_devx devx_object=$object
when import=yes object=var|pd|flow_counter|cq: reimport_devx x
when import=yes: reimport_devx u
when object=uar|uar_dedicated|var: map_devx x
when object=cq: devx_modify x
when object=cq|flow_counter: devx_query x
destroy x
when object=reserved_qpn: free_qpn devx_number=x.devx_number
create_devx devx_object=$object

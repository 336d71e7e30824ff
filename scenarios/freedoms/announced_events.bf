badflow 1
# An event that no program can cause names the right object, and its acknowledgement frees that.
needs virtual async_events srq
vary event = path_mig_err, srq_err, port_active, lid_change, pkey_change, sm_change, client_reregister, gid_change,
	device_speed_change

s = create_srq side=peer
a, b = pair srq=s
when event=device_speed_change: choose announce=gid_change
choose announce=$event
settle
when event=path_mig_err: expect a event=path_mig_err
when event=path_mig_err: expect b event=path_mig_err
when event=srq_err: expect s event=srq_err
post_recv s
good = post a
settle
expect good status=success

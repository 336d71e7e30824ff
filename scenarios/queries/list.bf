badflow 1
# The list of devices has ours once, with its GUID, and is given back whole.

device = query_device
repeat 3
	l = list_devices
	expect l result=ok list_matches=1 list_guid=device.device_node_guid
end
before = query_fork
fork_init
after = query_fork
expect after fork_status=before.fork_status

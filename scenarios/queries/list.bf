badflow 1
# The list of devices has ours once, with its GUID, and is given back whole.

device = query_device
repeat 8
	l = list_devices
	expect l result=ok list_matches=1 list_guid=device.device_node_guid
end
expect l list_node_type=ca list_transport=ib if=mlx5
expect l list_node_type=rnic list_transport=iwarp if=iwarp
expect l list_has_own_path=1 if=virtual
fork_init
fork = query_fork
expect fork fork_status=disabled|enabled|unneeded

badflow 1
# A device that a list has lost to a file in sysfs is described rightly when it comes back.
needs virtual, mlx5

choose fail_file=1
list_devices
choose fail_file=4
list_devices
choose fail_file=0
again = list_devices
expect again list_matches=1 list_node_type=ca

badflow 1
# The queries give the same on a context of its own, and through the commands of older kernels.
needs virtual
vary commands = wrapped, written, no_ioctl

first = query_device
choose commands=$commands
open_device
device = query_device_ex
port = query_port
t = query_gid_table
repeat t.table_count: query_gid_table index=i
repeat port.port_gid_tbl_len+1: query_gid_ex index=i
repeat 8: query_gid index=i
few = query_gid_table entries=t.table_count-1
exact = query_gid_table entries=t.table_count
flags = query_gid_ex query_mask=1
query_gid_table query_mask=1
query_port port_num=2
expect device device_node_guid=first.device_node_guid
expect few result=refused
expect exact table_count=t.table_count
expect flags result=refused

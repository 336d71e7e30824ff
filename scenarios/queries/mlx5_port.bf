badflow 1
# mlx5dv_query_port gives the kernel's answer within the room that it has, and none for a bad port.
needs mlx5
vary how arguments = ours "", longer room=128, short room=8, port_0 port_num=0,
	next_port port_num=dev.ports+1

q = query_mlx5_port $arguments
when how=port_0|next_port: expect q result=refused
when how=ours|longer: expect q result=ok if=model
when how=short: expect q result=ok|einval|eopnotsupp

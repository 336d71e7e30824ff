badflow 1
# A port's speed is the kernel's, and one that does not exist has none.
vary port = 1, 0, dev.ports+1, 257

q = query_port_speed port_num=$port
when port=1: expect q result=ok if=virtual|mlx5
when port=1: expect q result=ok if=virtual|efa
when port!=1: expect q result=refused

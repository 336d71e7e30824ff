badflow 1
# A port's attributes are the kernel's, for a struct of any size, and only for a port that exists.
vary header sizes = ours "", old_symbol room=0, short room=48, longer room=128
vary port outcome = 1 ok, 0 refused, dev.ports+1 refused, 255 refused

q = query_port port_num=$port $sizes
expect q result=$outcome
when port=1: expect q port_state=active port_gid_tbl_len>=1 port_active_mtu<=q.port_max_mtu

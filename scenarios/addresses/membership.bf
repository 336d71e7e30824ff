badflow 1
# Only a UD QP joins a group, by a multicast address, and it leaves only a group that it is in.
needs multicast
vary fault type call = none ud "detach_mcast a", connected reliable "attach_mcast a group=2", \
  unicast_gid ud "attach_mcast a group=0", unicast_lid ud "attach_mcast a group=2 mlid=1", \
  other_group ud "detach_mcast a group=2", other_lid ud "detach_mcast a mlid=0xc123"
when fault=unicast_lid: needs infiniband

a, b = pair type=$type
attach_mcast a
changed = $call
when fault=none: expect changed result=ok
when fault!=none: expect changed result=refused

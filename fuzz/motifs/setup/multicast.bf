badflow 1
# Datagrams to a group whose members come and go.
weight 2
needs multicast

a, b = pair type=ud
h = create_ah pd=a group=1
attach_mcast b
when maybe=yes: attach_mcast a
repeat $few
	post_recv b len=$len+40
	post a api=$api ah=h len=$len
	include pause
end
when maybe=yes: detach_mcast b
when maybe=yes: destroy b

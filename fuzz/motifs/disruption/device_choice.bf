badflow 1
# A virtual NIC makes one of its free choices differently.
weight 3
needs virtual
vary choice value needs = \
	eager yes "",
	reuse_qpn yes "",
	reuse_keys yes "",
	burst $burst "",
	ring_offset $offset "",
	reorder $order srd,
	no_scatter yes scatter_to_cqe
vary burst = 1, 2
vary offset = 1..3
vary order = 1..5

a, b = pair
choose $choice=$value

badflow 1
# The plain and the extended query of a device agree with the kernel, for a struct of any size.
vary header sizes = ours "", plain room=232, with_paging room=264, with_clocks room=280,
	with_flags room=288, with_tso room=296, with_rss room=328, with_pacing room=344,
	with_tags room=368, with_memory room=384, with_pci room=396, longer room=512

plain = query_device
extended = query_device_ex $sizes
expect plain result=ok device_max_cqe=dev.max_cqe
expect extended result=ok device_node_guid=plain.device_node_guid device_fw_ver=plain.device_fw_ver
expect extended device_max_qp=plain.device_max_qp device_max_qp_wr=plain.device_max_qp_wr

badflow 1
# The queries report the limits that the virtual EFA has, each in its own member and unit.
needs efa, model

card = query_device_ex
expect card device_max_mr_size=0x1800000000 device_page_size_cap=0xfffff000 device_vendor_id=0x1d0f
expect card device_max_qp=1024 device_max_qp_wr=4096 device_max_sge=2
expect card device_max_sge_rd=1 device_max_cq=2048 device_max_cqe=32768 device_max_mr=32768 device_max_pd=1024
expect card device_max_ah=32768 device_max_pkeys=1 device_phys_port_cnt=1

link = query_port
expect link port_max_mtu=5 port_active_mtu=5 port_gid_tbl_len=1 port_max_msg_sz=8928
expect link port_pkey_tbl_len=1 port_lmc=1 port_max_vl_num=1 port_active_width=2
expect link port_active_speed=32 port_phys_state=5

direct = query_efa_device
expect direct efa_max_sq_wr=4096 efa_max_rq_wr=32768 efa_max_sq_sge=2 efa_max_rq_sge=3 efa_inline_buf_size=32
expect direct efa_max_rdma_size=0x40000000

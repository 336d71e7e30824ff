badflow 1
# The queries report the limits that the virtual mlx5 card has, each in its own member and unit.
needs mlx5, infiniband, model

card = query_device_ex
expect card device_max_mr_size=0xffffffffffffffff device_page_size_cap=0xfffffffffffff000 device_vendor_id=0x2c9
expect card device_max_qp=65536 device_max_qp_wr=8192
expect card device_max_sge=30 device_max_sge_rd=30 device_max_cq=65536 device_max_cqe=0x3fffff device_max_mr=65536
expect card device_max_pd=65536 device_max_qp_rd_atom=16 device_max_res_rd_atom=0x100000
expect card device_max_qp_init_rd_atom=16 device_atomic_cap=hca device_max_mw=65536 device_max_mcast_grp=0x200000
expect card device_max_mcast_qp_attach=240 device_max_total_mcast_qp_attach=0x1e000000 device_max_ah=0x7fffffff
expect card device_max_srq=65536 device_max_srq_wr=32767 device_max_srq_sge=31 device_max_pkeys=128
expect card device_local_ca_ack_delay=16 device_phys_port_cnt=1 device_odp_caps=0x3 device_rc_odp_caps=0x3f
expect card device_ud_odp_caps=0x1 device_timestamp_mask=0x7fffffffffffffff device_tm_max_rndv_hdr_size=64
expect card device_tm_max_num_tags=127 device_tm_max_ops=32768 device_tm_max_sge=1 device_max_cq_count=65535
expect card device_max_cq_period=4095 device_max_dm_size=0x20000 device_pci_fetch_add=1 device_pci_swap=2
expect card device_pci_compare_swap=6 device_xrc_odp_caps=0x3d

link = query_port
expect link port_max_mtu=5 port_active_mtu=5 port_gid_tbl_len=8 port_max_msg_sz=0x40000000
expect link port_pkey_tbl_len=128 port_sm_lid=1 port_lmc=2 port_max_vl_num=3 port_sm_sl=7
expect link port_subnet_timeout=18 port_init_type_reply=8 port_active_width=2 port_active_speed=64 port_phys_state=5
expect link port_link_layer=infiniband

direct = query_mlx5_device
expect direct mlx5_max_compressed=64 mlx5_compressed_formats=7 mlx5_dc_odp_caps=0x3d mlx5_num_lag_ports=2
expect direct mlx5_sig_block_size=31 mlx5_sig_block_prot=3 mlx5_sig_t10dif_bg=3 mlx5_sig_crc_type=7 mlx5_log_streams=4
expect direct mlx5_log_errored_streams=4 mlx5_max_wr_memcpy_length=0x100000

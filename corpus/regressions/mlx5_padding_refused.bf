badflow 1
# A device that pads its writes does so for an RC QP too.
needs mlx5

padded = create_qp type=rc create_flags=pci_write_end_padding
expect padded result=ok

badflow(1)

# NAME

badflow - make RDMA go wrong on purpose, and check that it goes wrong correctly

# SYNOPSIS

*badflow* _command_ [_option_]...

*badflow* [_command_] *--help*

*badflow --version*

# DESCRIPTION

badflow runs small text programs through the real libibverbs and its providers,
and judges every return code, completion, event and byte against the verbs
contract. A crash, a hang or a broken rule becomes a finding with a reproducer.

Without *-d* it uses two virtual NICs, virt_mlx5 and virt_efa, which need no
hardware and no root. It touches a real device only if *-d* names it.

Each command has a page of its own, such as *badflow-sweep*(1).

# COMMANDS

*sweep*, *fuzz*, *stress*, *replay*
	Run the scenarios, mutated programs, programs in threads, or given ones.

*devices*, *list*, *explain*
	Show the devices, the cases, or the causes of an error in a word or a log.

*minimize*, *export*, *promote*
	Shrink a finding, turn it into C, or keep it as a regression.

*report*, *diff*, *merge*, *baseline*
	Report on runs, compare them, join them, or accept their findings as known.

*bundle*, *judge*
	Pack a recorded run, and judge it again with no device.

*peer*
	Be the second host of a run with *--peer-host*, which starts it.

*submit*
	Spread a sweep or a campaign over a Slurm cluster.

*exec*, *guest*
	Run any command on the virtual NICs, or in a QEMU guest that has rxe0.

# EXIT STATUS

*0*
	Nothing new.

*1*
	New findings.

*2*
	Bad usage or input.

*3*
	The environment is broken, the run did not finish, or nothing could run.

# ENVIRONMENT

*NO_COLOR*
	If it is set and not empty, nothing is printed in colour.

*TMPDIR*
	Where temporary files go.

# FILES

_badflow-runs/latest_
	The last run folder that was made without *-o*, in the current folder.

_share/badflow/scenarios_, _share/badflow/corpus/baseline.json_
	The shipped scenarios and known findings, under the installation prefix.

_share/doc/badflow/docs_
	The manual.

# SEE ALSO

*ibv_post_send*(3), *ibv_poll_cq*(3), *ibv_devinfo*(1)

BEGIN TRANSACTION;
CREATE TABLE acceptances (
	id INTEGER NOT NULL, 
	project_id INTEGER NOT NULL, 
	comparison_id INTEGER NOT NULL, 
	reason TEXT NOT NULL, 
	regressions JSON NOT NULL, 
	created_at DATETIME NOT NULL, withdrawn_at DATETIME, 
	CONSTRAINT pk_acceptances PRIMARY KEY (id), 
	CONSTRAINT fk_acceptances_project_id FOREIGN KEY(project_id) REFERENCES projects (id)
);
INSERT INTO "acceptances" VALUES(1,1,2,'more lights','[{"metric": "vgprs", "shader": "a.spv", "entry_point": "compute main", "base": 5.0, "head": 41.0, "change": "5 -> 41 (+720.0%)"}, {"metric": "instructions", "shader": "a.spv", "entry_point": "compute main", "base": 16.0, "head": 124.0, "change": "16 -> 124 (+675.0%)"}]','2026-12-30 10:17:34.897758','2026-12-30 10:17:36.474412');
INSERT INTO "acceptances" VALUES(2,1,2,'more lights','[{"metric": "instructions", "shader": "a.spv", "entry_point": "compute main", "base": 16.0, "head": 124.0, "change": "16 -> 124 (+675.0%)"}]','2026-12-30 10:17:34.897758',NULL);
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0007');
CREATE TABLE blobs (
	digest VARCHAR(64) NOT NULL, 
	size INTEGER NOT NULL, 
	created_at DATETIME NOT NULL, 
	data BLOB NOT NULL, 
	CONSTRAINT pk_blobs PRIMARY KEY (digest)
);
INSERT INTO "blobs" VALUES('218772764c53083ae1d3f857db973501bb570c89e41f553336e5634e16764427',636,'2026-12-30 10:17:25.400085',X'030223070006010000000000180000000000000011000200010000000E00030000000000010000000F00060005000000010000006D61696E0000000002000000100006000100000011000000010000000100000001000000470003000300000002000000480005000300000000000000230000000000000047000400020000002200000000000000470004000200000021000000000000001300020004000000210003000500000004000000150004000600000020000000000000001E000300030000000600000020000400070000000C0000000300000020000400080000000C000000060000003B00040007000000020000000C0000002B0004000600000009000000000000002B000400060000000A000000010000002B000400060000000B000000070000003600050004000000010000000000000005000000F80002000C00000041000500080000000D0000000200000009000000EA000700060000000E0000000D0000000A000000090000000B000000EA000700060000000F0000000D0000000A000000090000000B000000EA00070006000000100000000D0000000A000000090000000B000000EA00070006000000110000000D0000000A000000090000000B000000EA00070006000000120000000D0000000A000000090000000B000000E500070006000000130000000D0000000A000000090000000F000000E500070006000000140000000D0000000A0000000900000010000000E500070006000000150000000D0000000A0000000900000011000000E500070006000000160000000D0000000A00000009000000120000008000050006000000170000000E0000000B0000003E0003000D00000017000000FD00010038000100');
INSERT INTO "blobs" VALUES('bcb5d45c7bb406cf79ae2d6998aead1e9e8764412183bef525f67ce0fbc6d099',444,'2026-12-30 10:17:25.400085',X'030223070006010000000000120000000000000011000200010000000E00030000000000010000000F00060005000000010000006D61696E0000000002000000100006000100000011000000010000000100000001000000470003000300000002000000480005000300000000000000230000000000000047000400020000002200000000000000470004000200000021000000000000001300020004000000210003000500000004000000150004000600000020000000000000001E000300030000000600000020000400070000000C0000000300000020000400080000000C000000060000003B00040007000000020000000C0000002B0004000600000009000000000000002B000400060000000A000000070000003600050004000000010000000000000005000000F80002000B00000041000500080000000C00000002000000090000003D000400060000000D0000000C00000080000500060000000E0000000D0000000A000000C6000500060000000F0000000E0000000D0000008400050006000000100000000F0000000D000000800005000600000011000000100000000D0000003E0003000C00000011000000FD00010038000100');
INSERT INTO "blobs" VALUES('939f47270cb1882889690893597f86eff4836297c77c069a8afde7c43e6f89ef',2652,'2026-12-30 10:17:32.487536',X'030223070006010000000000600000000000000011000200010000000E00030000000000010000000F00060005000000010000006D61696E0000000002000000100006000100000011000000010000000100000001000000470003000300000002000000480005000300000000000000230000000000000047000400020000002200000000000000470004000200000021000000000000001300020004000000210003000500000004000000150004000600000020000000000000001E000300030000000600000020000400070000000C0000000300000020000400080000000C000000060000003B00040007000000020000000C0000002B0004000600000009000000000000002B000400060000000A000000010000002B000400060000000B000000070000003600050004000000010000000000000005000000F80002000C00000041000500080000000D0000000200000009000000EA000700060000000E0000000D0000000A000000090000000B000000EA000700060000000F0000000D0000000A000000090000000B000000EA00070006000000100000000D0000000A000000090000000B000000EA00070006000000110000000D0000000A000000090000000B000000EA00070006000000120000000D0000000A000000090000000B000000EA00070006000000130000000D0000000A000000090000000B000000EA00070006000000140000000D0000000A000000090000000B000000EA00070006000000150000000D0000000A000000090000000B000000EA00070006000000160000000D0000000A000000090000000B000000EA00070006000000170000000D0000000A000000090000000B000000EA00070006000000180000000D0000000A000000090000000B000000EA00070006000000190000000D0000000A000000090000000B000000EA000700060000001A0000000D0000000A000000090000000B000000EA000700060000001B0000000D0000000A000000090000000B000000EA000700060000001C0000000D0000000A000000090000000B000000EA000700060000001D0000000D0000000A000000090000000B000000EA000700060000001E0000000D0000000A000000090000000B000000EA000700060000001F0000000D0000000A000000090000000B000000EA00070006000000200000000D0000000A000000090000000B000000EA00070006000000210000000D0000000A000000090000000B000000EA00070006000000220000000D0000000A000000090000000B000000EA00070006000000230000000D0000000A000000090000000B000000EA00070006000000240000000D0000000A000000090000000B000000EA00070006000000250000000D0000000A000000090000000B000000EA00070006000000260000000D0000000A000000090000000B000000EA00070006000000270000000D0000000A000000090000000B000000EA00070006000000280000000D0000000A000000090000000B000000EA00070006000000290000000D0000000A000000090000000B000000EA000700060000002A0000000D0000000A000000090000000B000000EA000700060000002B0000000D0000000A000000090000000B000000EA000700060000002C0000000D0000000A000000090000000B000000EA000700060000002D0000000D0000000A000000090000000B000000EA000700060000002E0000000D0000000A000000090000000B000000EA000700060000002F0000000D0000000A000000090000000B000000EA00070006000000300000000D0000000A000000090000000B000000EA00070006000000310000000D0000000A000000090000000B000000EA00070006000000320000000D0000000A000000090000000B000000EA00070006000000330000000D0000000A000000090000000B000000EA00070006000000340000000D0000000A000000090000000B000000EA00070006000000350000000D0000000A000000090000000B000000EA00070006000000360000000D0000000A000000090000000B000000E500070006000000370000000D0000000A000000090000000F000000E500070006000000380000000D0000000A0000000900000010000000E500070006000000390000000D0000000A0000000900000011000000E5000700060000003A0000000D0000000A0000000900000012000000E5000700060000003B0000000D0000000A0000000900000013000000E5000700060000003C0000000D0000000A0000000900000014000000E5000700060000003D0000000D0000000A0000000900000015000000E5000700060000003E0000000D0000000A0000000900000016000000E5000700060000003F0000000D0000000A0000000900000017000000E500070006000000400000000D0000000A0000000900000018000000E500070006000000410000000D0000000A0000000900000019000000E500070006000000420000000D0000000A000000090000001A000000E500070006000000430000000D0000000A000000090000001B000000E500070006000000440000000D0000000A000000090000001C000000E500070006000000450000000D0000000A000000090000001D000000E500070006000000460000000D0000000A000000090000001E000000E500070006000000470000000D0000000A000000090000001F000000E500070006000000480000000D0000000A0000000900000020000000E500070006000000490000000D0000000A0000000900000021000000E5000700060000004A0000000D0000000A0000000900000022000000E5000700060000004B0000000D0000000A0000000900000023000000E5000700060000004C0000000D0000000A0000000900000024000000E5000700060000004D0000000D0000000A0000000900000025000000E5000700060000004E0000000D0000000A0000000900000026000000E5000700060000004F0000000D0000000A0000000900000027000000E500070006000000500000000D0000000A0000000900000028000000E500070006000000510000000D0000000A0000000900000029000000E500070006000000520000000D0000000A000000090000002A000000E500070006000000530000000D0000000A000000090000002B000000E500070006000000540000000D0000000A000000090000002C000000E500070006000000550000000D0000000A000000090000002D000000E500070006000000560000000D0000000A000000090000002E000000E500070006000000570000000D0000000A000000090000002F000000E500070006000000580000000D0000000A0000000900000030000000E500070006000000590000000D0000000A0000000900000031000000E5000700060000005A0000000D0000000A0000000900000032000000E5000700060000005B0000000D0000000A0000000900000033000000E5000700060000005C0000000D0000000A0000000900000034000000E5000700060000005D0000000D0000000A0000000900000035000000E5000700060000005E0000000D0000000A000000090000003600000080000500060000005F0000000E0000000B0000003E0003000D0000005F000000FD00010038000100');
INSERT INTO "blobs" VALUES('3837c0a4c7269c0ca25c851a459361150efc6908a836080abaf8ff713e490e31',31,'2026-12-30 10:17:40.786985',X'2376657273696F6E203435300A766F6964206D61696E28297B20783B207D0A');
INSERT INTO "blobs" VALUES('949e0c3fa05481a8e8f1c627decba094dff2778af6bf0d034c09e46140f38a4b',222,'2026-12-30 10:17:40.786985',X'2376657273696F6E203435300A23657874656E73696F6E20474C5F4B48525F7368616465725F73756267726F75705F61726974686D65746963203A20726571756972650A6C61796F7574286C6F63616C5F73697A655F783D36342920696E3B206C61796F75742862696E64696E673D30292062756666657220427B75696E7420765B5D3B7D3B0A766F6964206D61696E28297B2075696E7420693D676C5F4C6F63616C496E766F636174696F6E496E6465783B20765B695D3D73756267726F757041646428765B695D292F676C5F53756267726F757053697A653B207D0A');
INSERT INTO "blobs" VALUES('0572b82b87ad46b8b4f4b8f1914383688ed9b41d6fa8e43235ad3061aef22819',1024,'2026-12-30 10:17:41.452229',X'03022307000601000B00080021000000000000001100020001000000110002003D000000110002003F0000000B00060001000000474C534C2E7374642E343530000000000E00030000000000010000000F00080005000000040000006D61696E000000000A0000000F000000190000001000060004000000110000004000000001000000010000000300030002000000C201000004000A00474C5F4B48525F7368616465725F73756267726F75705F61726974686D6574696300000004000900474C5F4B48525F7368616465725F73756267726F75705F62617369630000000005000400040000006D61696E00000000050003000800000069000000050008000A000000676C5F4C6F63616C496E766F636174696F6E496E64657800050003000D00000042000000060004000D0000000000000076000000050003000F000000000000000500060019000000676C5F53756267726F757053697A6500470004000A0000000B0000001D000000470004000C0000000600000004000000470003000D00000002000000480005000D000000000000002300000000000000470004000F0000002100000000000000470004000F000000220000000000000047000300190000000000000047000400190000000B00000024000000470003001A0000000000000013000200020000002100030003000000020000001500040006000000200000000000000020000400070000000700000006000000200004000900000001000000060000003B000400090000000A000000010000001D0003000C000000060000001E0003000D0000000C000000200004000E0000000C0000000D0000003B0004000E0000000F0000000C000000150004001000000020000000010000002B00040010000000110000000000000020000400140000000C000000060000002B0004000600000017000000030000003B000400090000001900000001000000170004001D00000006000000030000002B000400060000001E000000400000002B000400060000001F000000010000002C0006001D000000200000001E0000001F0000001F0000003600050002000000040000000000000003000000F8000200050000003B0004000700000008000000070000003D000400060000000B0000000A0000003E000300080000000B0000003D0004000600000012000000080000003D0004000600000013000000080000004100060014000000150000000F00000011000000130000003D0004000600000016000000150000005D01060006000000180000001700000000000000160000003D000400060000001A0000001900000086000500060000001B000000180000001A00000041000600140000001C0000000F00000011000000120000003E0003001C0000001B000000FD00010038000100');
INSERT INTO "blobs" VALUES('7212e9c6070e04df35b1dbf049104d60e08e1eb44ef24ab3de5f7ad63bd33625',880,'2026-12-30 10:17:41.533983',X'03022307000601000B00080018000000000000001100020001000000110002003D000000110002003F0000000B00060001000000474C534C2E7374642E343530000000000E00030000000000010000000F00080005000000020000006D61696E000000000300000004000000050000001000060002000000110000004000000001000000010000000300030002000000C201000004000A00474C5F4B48525F7368616465725F73756267726F75705F61726974686D6574696300000004000900474C5F4B48525F7368616465725F73756267726F75705F62617369630000000004000D00776176656320726571756972656453756267726F757053697A653D363420666F7220636F6D70757465206D61696E000005000400020000006D61696E000000000500080003000000676C5F4C6F63616C496E766F636174696F6E496E64657800050003000B00000042000000060004000B00000000000000760000000500030004000000000000000500060005000000676C5F53756267726F757053697A650047000400030000000B0000001D000000470004000A0000000600000004000000470003000B00000002000000480005000B000000000000002300000000000000470004000400000021000000000000004700040004000000220000000000000047000300050000000000000047000400050000000B00000024000000130002000600000021000300070000000600000015000400080000002000000000000000200004000900000001000000080000003B0004000900000003000000010000001D0003000A000000080000001E0003000B0000000A000000200004000C0000000C0000000B0000003B0004000C000000040000000C000000150004000D00000020000000010000002B0004000D0000000E00000000000000200004000F0000000C000000080000002B0004000800000010000000030000003B0004000900000005000000010000002B0004000800000011000000400000003600050006000000020000000000000007000000F8000200120000003D000400080000001300000003000000410006000F00000014000000040000000E000000130000003D0004000800000015000000140000005D010600080000001600000010000000000000001500000086000500080000001700000016000000110000003E0003001400000017000000FD00010038000100');
CREATE TABLE "chunks" (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	run_id INTEGER NOT NULL, 
	number INTEGER, 
	attempt INTEGER NOT NULL, 
	worker TEXT, 
	lease_expires_at DOUBLE, 
	comparison_id INTEGER, 
	turn BIGINT DEFAULT '0' NOT NULL, 
	expired_leases INTEGER DEFAULT '0' NOT NULL, 
	needs TEXT DEFAULT ('') NOT NULL, 
	owner TEXT, 
	kind TEXT NOT NULL, 
	CONSTRAINT fk_chunks_run_id FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE, 
	CONSTRAINT uq_chunks_run_id_number UNIQUE (run_id, number), 
	CONSTRAINT fk_chunks_comparison_id FOREIGN KEY(comparison_id) REFERENCES comparisons (id) ON DELETE CASCADE
);
CREATE TABLE comparisons (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	base_run_id INTEGER NOT NULL, 
	head_run_id INTEGER NOT NULL, 
	state TEXT NOT NULL, 
	policy JSON NOT NULL, 
	exact JSON NOT NULL, 
	measured JSON, 
	created_at DATETIME NOT NULL, idempotency_key TEXT, is_gate BOOLEAN DEFAULT 0 NOT NULL, 
	CONSTRAINT fk_comparisons_base_run_id FOREIGN KEY(base_run_id) REFERENCES runs (id) ON DELETE CASCADE, 
	CONSTRAINT fk_comparisons_head_run_id FOREIGN KEY(head_run_id) REFERENCES runs (id) ON DELETE CASCADE
);
INSERT INTO "comparisons" VALUES(1,1,2,'finished','{"thresholds": {}, "time": {"enabled": true, "total_percent": 3.0, "pass_percent": 15.0, "shader_percent": 30.0, "shader_pass_percent": 100.0, "max_rounds": 20}, "allow_missing": false, "max_measured_shaders": 1000, "accept": []}','{"metrics": [{"metric": "sgprs", "phase": null, "shared_base": 16, "shared_head": 16, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "vgprs", "phase": null, "shared_base": 7, "shared_head": 7, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "spilled_sgprs", "phase": null, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "spilled_vgprs", "phase": null, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "scratch_bytes", "phase": null, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "lds_bytes", "phase": null, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "occupancy", "phase": null, "shared_base": 32, "shared_head": 32, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "instructions", "phase": null, "shared_base": 22, "shared_head": 22, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "valu", "phase": null, "shared_base": 10, "shared_head": 10, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "salu", "phase": null, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "smem", "phase": null, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "vmem", "phase": null, "shared_base": 12, "shared_head": 12, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "lds", "phase": null, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "branch", "phase": null, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "loops", "phase": null, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "uniform_branches", "phase": null, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "divergent_branches", "phase": null, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "cycles", "phase": null, "shared_base": 659, "shared_head": 659, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}], "notes": ["Nothing was measured afresh: both runs have the same compiler."], "shaders": {"shared": 2, "edited": 0, "added": 0, "missing": 0, "fixed": 0, "still_failing": 0}}',NULL,'2026-12-30 10:17:28.931051',NULL,1);
INSERT INTO "comparisons" VALUES(2,2,3,'finished','{"thresholds": {}, "time": {"enabled": true, "total_percent": 3.0, "pass_percent": 15.0, "shader_percent": 30.0, "shader_pass_percent": 100.0, "max_rounds": 20}, "allow_missing": false, "max_measured_shaders": 1000, "accept": []}','{"regressions": [{"metric": "vgprs", "shader": "a.spv", "entry_point": "compute main", "base": 5.0, "head": 41.0, "change": "5 -> 41 (+720.0%)"}, {"metric": "instructions", "shader": "a.spv", "entry_point": "compute main", "base": 16.0, "head": 124.0, "change": "16 -> 124 (+675.0%)"}], "metrics": [{"metric": "sgprs", "phase": null, "shared_base": 16, "shared_head": 16, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "vgprs", "phase": null, "shared_base": 7, "shared_head": 43, "affected_base": 5, "affected_head": 41, "helped": 0, "hurt": 1, "most_hurt": [{"shader": "a.spv", "target": null, "entry_point": "compute main", "base": 5, "head": 41}], "most_helped": []}, {"metric": "spilled_sgprs", "phase": null, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "spilled_vgprs", "phase": null, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "scratch_bytes", "phase": null, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "lds_bytes", "phase": null, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "occupancy", "phase": null, "shared_base": 32, "shared_head": 32, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "instructions", "phase": null, "shared_base": 22, "shared_head": 130, "affected_base": 16, "affected_head": 124, "helped": 0, "hurt": 1, "most_hurt": [{"shader": "a.spv", "target": null, "entry_point": "compute main", "base": 16, "head": 124}], "most_helped": []}, {"metric": "valu", "phase": null, "shared_base": 10, "shared_head": 46, "affected_base": 6, "affected_head": 42, "helped": 0, "hurt": 1, "most_hurt": [{"shader": "a.spv", "target": null, "entry_point": "compute main", "base": 6, "head": 42}], "most_helped": []}, {"metric": "salu", "phase": null, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "smem", "phase": null, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "vmem", "phase": null, "shared_base": 12, "shared_head": 84, "affected_base": 10, "affected_head": 82, "helped": 0, "hurt": 1, "most_hurt": [{"shader": "a.spv", "target": null, "entry_point": "compute main", "base": 10, "head": 82}], "most_helped": []}, {"metric": "lds", "phase": null, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "branch", "phase": null, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "loops", "phase": null, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "uniform_branches", "phase": null, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "divergent_branches", "phase": null, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "cycles", "phase": null, "shared_base": 659, "shared_head": 731, "affected_base": 333, "affected_head": 405, "helped": 0, "hurt": 1, "most_hurt": [{"shader": "a.spv", "target": null, "entry_point": "compute main", "base": 333, "head": 405}], "most_helped": []}], "notes": ["Nothing was measured afresh: both runs have the same compiler."], "shaders": {"shared": 2, "edited": 1, "added": 0, "missing": 0, "fixed": 0, "still_failing": 0}}',NULL,'2026-12-30 10:17:32.842425',NULL,1);
INSERT INTO "comparisons" VALUES(3,3,2,'finished','{"thresholds": {}, "time": {"enabled": true, "total_percent": 3.0, "pass_percent": 15.0, "shader_percent": 30.0, "shader_pass_percent": 100.0, "max_rounds": 20}, "allow_missing": false, "max_measured_shaders": 1000, "accept": []}','{"metrics": [{"metric": "sgprs", "phase": null, "shared_base": 16, "shared_head": 16, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "vgprs", "phase": null, "shared_base": 43, "shared_head": 7, "affected_base": 41, "affected_head": 5, "helped": 1, "hurt": 0, "most_hurt": [], "most_helped": [{"shader": "a.spv", "target": null, "entry_point": "compute main", "base": 41, "head": 5}]}, {"metric": "spilled_sgprs", "phase": null, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "spilled_vgprs", "phase": null, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "scratch_bytes", "phase": null, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "lds_bytes", "phase": null, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "occupancy", "phase": null, "shared_base": 32, "shared_head": 32, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "instructions", "phase": null, "shared_base": 130, "shared_head": 22, "affected_base": 124, "affected_head": 16, "helped": 1, "hurt": 0, "most_hurt": [], "most_helped": [{"shader": "a.spv", "target": null, "entry_point": "compute main", "base": 124, "head": 16}]}, {"metric": "valu", "phase": null, "shared_base": 46, "shared_head": 10, "affected_base": 42, "affected_head": 6, "helped": 1, "hurt": 0, "most_hurt": [], "most_helped": [{"shader": "a.spv", "target": null, "entry_point": "compute main", "base": 42, "head": 6}]}, {"metric": "salu", "phase": null, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "smem", "phase": null, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "vmem", "phase": null, "shared_base": 84, "shared_head": 12, "affected_base": 82, "affected_head": 10, "helped": 1, "hurt": 0, "most_hurt": [], "most_helped": [{"shader": "a.spv", "target": null, "entry_point": "compute main", "base": 82, "head": 10}]}, {"metric": "lds", "phase": null, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "branch", "phase": null, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "loops", "phase": null, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "uniform_branches", "phase": null, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "divergent_branches", "phase": null, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "cycles", "phase": null, "shared_base": 731, "shared_head": 659, "affected_base": 405, "affected_head": 333, "helped": 1, "hurt": 0, "most_hurt": [], "most_helped": [{"shader": "a.spv", "target": null, "entry_point": "compute main", "base": 405, "head": 333}]}], "notes": ["Nothing was measured afresh: both runs have the same compiler."], "shaders": {"shared": 2, "edited": 1, "added": 0, "missing": 0, "fixed": 0, "still_failing": 0}}',NULL,'2026-12-30 10:17:38.033870',NULL,0);
CREATE TABLE counters (
	name TEXT NOT NULL, 
	label TEXT NOT NULL, 
	value DOUBLE NOT NULL, 
	CONSTRAINT pk_counters PRIMARY KEY (name, label)
);
INSERT INTO "counters" VALUES('compile_seconds','0.01',4.0);
INSERT INTO "counters" VALUES('compile_seconds','sum',0.023387087);
INSERT INTO "counters" VALUES('finished_chunks','',5.0);
INSERT INTO "counters" VALUES('outcomes','ok',4.0);
INSERT INTO "counters" VALUES('phase_live_blocks','adce',1524.0);
INSERT INTO "counters" VALUES('phase_live_blocks','allocate',433.0);
INSERT INTO "counters" VALUES('phase_live_blocks','copy-prop-arrays',1414.0);
INSERT INTO "counters" VALUES('phase_live_blocks','dead-branches',1401.0);
INSERT INTO "counters" VALUES('phase_live_blocks','dead-functions',1260.0);
INSERT INTO "counters" VALUES('phase_live_blocks','fold',1779.0);
INSERT INTO "counters" VALUES('phase_live_blocks','fold-subgroups',1459.0);
INSERT INTO "counters" VALUES('phase_live_blocks','free',238.0);
INSERT INTO "counters" VALUES('phase_live_blocks','if-convert',1201.0);
INSERT INTO "counters" VALUES('phase_live_blocks','inline',1270.0);
INSERT INTO "counters" VALUES('phase_live_blocks','local-single-block',1291.0);
INSERT INTO "counters" VALUES('phase_live_blocks','local-single-store',1299.0);
INSERT INTO "counters" VALUES('phase_live_blocks','loop-fusion',1554.0);
INSERT INTO "counters" VALUES('phase_live_blocks','loop-peel',1564.0);
INSERT INTO "counters" VALUES('phase_live_blocks','loop-unroll',1544.0);
INSERT INTO "counters" VALUES('phase_live_blocks','merge-blocks',1534.0);
INSERT INTO "counters" VALUES('phase_live_blocks','private-to-local',1280.0);
INSERT INTO "counters" VALUES('phase_live_blocks','read',1470.0);
INSERT INTO "counters" VALUES('phase_live_blocks','select',1523.0);
INSERT INTO "counters" VALUES('phase_live_blocks','sroa',1625.0);
INSERT INTO "counters" VALUES('phase_live_blocks','ssa',1335.0);
INSERT INTO "counters" VALUES('phase_live_blocks','validate',1239.0);
INSERT INTO "counters" VALUES('phase_live_blocks','value-numbering',1507.0);
INSERT INTO "counters" VALUES('phase_live_blocks','vector-dce',1517.0);
INSERT INTO "counters" VALUES('phase_live_blocks','write',1658.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','adce',4.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','allocate',4.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','copy-prop-arrays',4.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','dead-branches',4.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','dead-functions',4.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','fold',5.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','fold-subgroups',4.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','free',4.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','if-convert',3.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','inline',4.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','local-single-block',4.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','local-single-store',4.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','loop-fusion',4.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','loop-peel',4.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','loop-unroll',4.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','merge-blocks',4.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','private-to-local',4.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','read',4.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','select',4.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','sroa',5.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','ssa',4.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','validate',4.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','value-numbering',4.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','vector-dce',4.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','write',4.0);
INSERT INTO "counters" VALUES('phase_seconds','adce',0.0005036);
INSERT INTO "counters" VALUES('phase_seconds','allocate',0.002653977);
INSERT INTO "counters" VALUES('phase_seconds','copy-prop-arrays',0.000128343);
INSERT INTO "counters" VALUES('phase_seconds','dead-branches',8.104e-05);
INSERT INTO "counters" VALUES('phase_seconds','dead-functions',0.000221284);
INSERT INTO "counters" VALUES('phase_seconds','fold',0.00083893);
INSERT INTO "counters" VALUES('phase_seconds','fold-subgroups',0.000767295);
INSERT INTO "counters" VALUES('phase_seconds','free',3.08726999999999959789e-04);
INSERT INTO "counters" VALUES('phase_seconds','if-convert',9.29830000000000142078e-05);
INSERT INTO "counters" VALUES('phase_seconds','inline',8.2466e-05);
INSERT INTO "counters" VALUES('phase_seconds','lint',1.26387709999999930943e-02);
INSERT INTO "counters" VALUES('phase_seconds','local-single-block',0.000201859);
INSERT INTO "counters" VALUES('phase_seconds','local-single-store',0.000125274);
INSERT INTO "counters" VALUES('phase_seconds','loop-fusion',8.1974e-05);
INSERT INTO "counters" VALUES('phase_seconds','loop-peel',8.57800000000000088026e-05);
INSERT INTO "counters" VALUES('phase_seconds','loop-unroll',0.000143047);
INSERT INTO "counters" VALUES('phase_seconds','merge-blocks',6.97220000000000077102e-05);
INSERT INTO "counters" VALUES('phase_seconds','private-to-local',0.000121686);
INSERT INTO "counters" VALUES('phase_seconds','read',2.9575440000000003185e-03);
INSERT INTO "counters" VALUES('phase_seconds','select',0.006116426);
INSERT INTO "counters" VALUES('phase_seconds','sroa',0.000113191);
INSERT INTO "counters" VALUES('phase_seconds','ssa',0.000320091);
INSERT INTO "counters" VALUES('phase_seconds','validate',0.00468621);
INSERT INTO "counters" VALUES('phase_seconds','value-numbering',0.000507319);
INSERT INTO "counters" VALUES('phase_seconds','vector-dce',0.000104688);
INSERT INTO "counters" VALUES('phase_seconds','write',0.000891911);
INSERT INTO "counters" VALUES('phase_seconds_count','adce',4.0);
INSERT INTO "counters" VALUES('phase_seconds_count','allocate',4.0);
INSERT INTO "counters" VALUES('phase_seconds_count','copy-prop-arrays',4.0);
INSERT INTO "counters" VALUES('phase_seconds_count','dead-branches',4.0);
INSERT INTO "counters" VALUES('phase_seconds_count','dead-functions',4.0);
INSERT INTO "counters" VALUES('phase_seconds_count','fold',5.0);
INSERT INTO "counters" VALUES('phase_seconds_count','fold-subgroups',4.0);
INSERT INTO "counters" VALUES('phase_seconds_count','free',4.0);
INSERT INTO "counters" VALUES('phase_seconds_count','if-convert',3.0);
INSERT INTO "counters" VALUES('phase_seconds_count','inline',4.0);
INSERT INTO "counters" VALUES('phase_seconds_count','lint',4.0);
INSERT INTO "counters" VALUES('phase_seconds_count','local-single-block',4.0);
INSERT INTO "counters" VALUES('phase_seconds_count','local-single-store',4.0);
INSERT INTO "counters" VALUES('phase_seconds_count','loop-fusion',4.0);
INSERT INTO "counters" VALUES('phase_seconds_count','loop-peel',4.0);
INSERT INTO "counters" VALUES('phase_seconds_count','loop-unroll',4.0);
INSERT INTO "counters" VALUES('phase_seconds_count','merge-blocks',4.0);
INSERT INTO "counters" VALUES('phase_seconds_count','private-to-local',4.0);
INSERT INTO "counters" VALUES('phase_seconds_count','read',4.0);
INSERT INTO "counters" VALUES('phase_seconds_count','select',4.0);
INSERT INTO "counters" VALUES('phase_seconds_count','sroa',5.0);
INSERT INTO "counters" VALUES('phase_seconds_count','ssa',4.0);
INSERT INTO "counters" VALUES('phase_seconds_count','validate',4.0);
INSERT INTO "counters" VALUES('phase_seconds_count','value-numbering',4.0);
INSERT INTO "counters" VALUES('phase_seconds_count','vector-dce',4.0);
INSERT INTO "counters" VALUES('phase_seconds_count','write',4.0);
INSERT INTO "counters" VALUES('resident_bytes','33554432.0',4.0);
INSERT INTO "counters" VALUES('resident_bytes','sum',128978944.0);
INSERT INTO "counters" VALUES('outcomes','invalid',1.0);
INSERT INTO "counters" VALUES('phase_live_blocks','branch-fusion',381.0);
INSERT INTO "counters" VALUES('phase_live_blocks','code-motion',435.0);
INSERT INTO "counters" VALUES('phase_live_blocks','flatten',384.0);
INSERT INTO "counters" VALUES('phase_live_blocks','licm',375.0);
INSERT INTO "counters" VALUES('phase_live_blocks','loop-fission',378.0);
INSERT INTO "counters" VALUES('phase_live_blocks','lower-subgroups',372.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','branch-fusion',1.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','code-motion',1.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','flatten',1.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','licm',1.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','loop-fission',1.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','lower-subgroups',1.0);
INSERT INTO "counters" VALUES('phase_seconds','branch-fusion',5.7668e-05);
INSERT INTO "counters" VALUES('phase_seconds','code-motion',0.000952922);
INSERT INTO "counters" VALUES('phase_seconds','flatten',2.3984e-05);
INSERT INTO "counters" VALUES('phase_seconds','licm',2.7412e-05);
INSERT INTO "counters" VALUES('phase_seconds','loop-fission',1.9096e-05);
INSERT INTO "counters" VALUES('phase_seconds','lower-subgroups',6.961e-05);
INSERT INTO "counters" VALUES('phase_seconds','verify',0.00639109);
INSERT INTO "counters" VALUES('phase_seconds_count','branch-fusion',1.0);
INSERT INTO "counters" VALUES('phase_seconds_count','code-motion',1.0);
INSERT INTO "counters" VALUES('phase_seconds_count','flatten',1.0);
INSERT INTO "counters" VALUES('phase_seconds_count','licm',1.0);
INSERT INTO "counters" VALUES('phase_seconds_count','loop-fission',1.0);
INSERT INTO "counters" VALUES('phase_seconds_count','lower-subgroups',1.0);
INSERT INTO "counters" VALUES('phase_seconds_count','verify',1.0);
CREATE TABLE entry_points (
	result_key VARCHAR(64) NOT NULL, 
	position INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	stage TEXT NOT NULL, 
	stats_error TEXT, 
	verdict TEXT, 
	reason TEXT, 
	coverage DOUBLE, 
	guilty_pass TEXT, 
	sgprs BIGINT, 
	vgprs BIGINT, 
	spilled_sgprs BIGINT, 
	spilled_vgprs BIGINT, 
	scratch_bytes BIGINT, 
	lds_bytes BIGINT, 
	occupancy BIGINT, 
	instructions BIGINT, 
	valu BIGINT, 
	salu BIGINT, 
	smem BIGINT, 
	vmem BIGINT, 
	lds BIGINT, 
	branch BIGINT, 
	loops BIGINT, 
	uniform_branches BIGINT, 
	divergent_branches BIGINT, 
	cycles BIGINT, required_subgroup_size INTEGER, 
	CONSTRAINT pk_entry_points PRIMARY KEY (result_key, position), 
	CONSTRAINT fk_entry_points_result_key FOREIGN KEY(result_key) REFERENCES results ("key") ON DELETE CASCADE
);
INSERT INTO "entry_points" VALUES('525031e400eca531a3ca8456643e85f60309d04c839bcaa7527dd448ed58873d',0,'main','compute',NULL,NULL,NULL,NULL,NULL,8,2,0,0,0,0,16,6,4,0,0,2,0,0,0,0,0,326,NULL);
INSERT INTO "entry_points" VALUES('97103504b0d48af9584e79db6d3abfb3aed28943fb585713c288078d2c799ded',0,'main','compute',NULL,NULL,NULL,NULL,NULL,8,5,0,0,0,0,16,16,6,0,0,10,0,0,0,0,0,333,NULL);
INSERT INTO "entry_points" VALUES('1011db7e32fcb950f93c8928766549d8cd1d1d4c2a2f19e69943f1220de6ba87',0,'main','compute',NULL,NULL,NULL,NULL,NULL,8,41,0,0,0,0,16,124,42,0,0,82,0,0,0,0,0,405,NULL);
INSERT INTO "entry_points" VALUES('3195d4b40a5c3ddec9d322767216772ef6b05a5c923ad55cd04fad4bfc795b6a',0,'main','compute',NULL,'verified','',1.0,NULL,7,2,0,0,0,0,10,13,10,1,0,2,0,0,0,0,0,369,64);
CREATE TABLE findings (
	result_key VARCHAR(64) NOT NULL, 
	position INTEGER NOT NULL, 
	code TEXT NOT NULL, 
	level TEXT NOT NULL, 
	message TEXT NOT NULL, 
	"offset" INTEGER NOT NULL, 
	instruction TEXT NOT NULL, 
	source_file TEXT, 
	source_line BIGINT, 
	causes JSON NOT NULL, 
	CONSTRAINT pk_findings PRIMARY KEY (result_key, position), 
	CONSTRAINT fk_findings_result_key FOREIGN KEY(result_key) REFERENCES results ("key") ON DELETE CASCADE
);
INSERT INTO "findings" VALUES('3195d4b40a5c3ddec9d322767216772ef6b05a5c923ad55cd04fad4bfc795b6a',0,'wave-size-dependence','warning','the result of ''main'' depends on the wave size: buffer 0.0, byte 0, is 0xf in waves of 32 and 0x1f in waves of 64',230,'%24 = OpGroupNonUniformIAdd %uint %uint_3 Reduce %22',NULL,NULL,'[{"reason": "this depends on which invocations share a wave", "offset": 230, "instruction": "%24 = OpGroupNonUniformIAdd %uint %uint_3 Reduce %22", "source_file": null, "source_line": null}, {"reason": "the built-in SubgroupSize depends on the size of a wave", "offset": 236, "instruction": "%26 = OpLoad %uint %gl_SubgroupSize", "source_file": null, "source_line": null}]');
CREATE TABLE gate_marks (
	comparison_id INTEGER NOT NULL, 
	outcome TEXT NOT NULL, 
	headline TEXT NOT NULL, 
	acceptance_changes INTEGER NOT NULL, 
	CONSTRAINT pk_gate_marks PRIMARY KEY (comparison_id), 
	CONSTRAINT fk_gate_marks_comparison_id FOREIGN KEY(comparison_id) REFERENCES comparisons (id) ON DELETE CASCADE
);
CREATE TABLE job_sources (
	run_id INTEGER NOT NULL, 
	job_id INTEGER NOT NULL, 
	source_id INTEGER NOT NULL, 
	permutation TEXT NOT NULL, 
	translation_key VARCHAR(64), 
	front_end TEXT, 
	ran_front_end BOOLEAN NOT NULL, 
	CONSTRAINT pk_job_sources PRIMARY KEY (run_id, job_id), 
	CONSTRAINT fk_job_sources_translation_key FOREIGN KEY(translation_key) REFERENCES results ("key"), 
	CONSTRAINT fk_job_sources_run_id FOREIGN KEY(run_id, job_id) REFERENCES jobs (run_id, id) ON DELETE CASCADE
);
INSERT INTO "job_sources" VALUES(4,1,1,'{}','056a03b12abb6807bd3dc51c8a9db9c16e6c68a25e7bfc6709799ca718ff7e5c','glslang 16.6.0 (6751ea3d)',1);
INSERT INTO "job_sources" VALUES(4,2,2,'{}','6ffb4a23ca970b46160479f17717e9d8ded55732c604d2d137253b7168e3e505','glslang 16.6.0 (6751ea3d)',1);
CREATE TABLE jobs (
	run_id INTEGER NOT NULL, 
	id INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	output_name TEXT NOT NULL, 
	input_digest VARCHAR(64), 
	input_bytes INTEGER, 
	input_format TEXT, 
	env TEXT, 
	target TEXT, 
	chunk_number INTEGER, 
	status TEXT NOT NULL, 
	cached BOOLEAN NOT NULL, 
	result_key VARCHAR(64), 
	CONSTRAINT pk_jobs PRIMARY KEY (run_id, id), 
	CONSTRAINT uq_jobs_run_id_name_target UNIQUE (run_id, name, target), 
	CONSTRAINT fk_jobs_run_id FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE, 
	CONSTRAINT fk_jobs_input_digest FOREIGN KEY(input_digest) REFERENCES blobs (digest), 
	CONSTRAINT fk_jobs_result_key FOREIGN KEY(result_key) REFERENCES results ("key")
);
INSERT INTO "jobs" VALUES(1,1,'a.spv','a.spv','218772764c53083ae1d3f857db973501bb570c89e41f553336e5634e16764427',636,'spv',NULL,NULL,1,'ok',0,'97103504b0d48af9584e79db6d3abfb3aed28943fb585713c288078d2c799ded');
INSERT INTO "jobs" VALUES(1,2,'b.spv','b.spv','bcb5d45c7bb406cf79ae2d6998aead1e9e8764412183bef525f67ce0fbc6d099',444,'spv',NULL,NULL,1,'ok',0,'525031e400eca531a3ca8456643e85f60309d04c839bcaa7527dd448ed58873d');
INSERT INTO "jobs" VALUES(2,1,'a.spv','a.spv','218772764c53083ae1d3f857db973501bb570c89e41f553336e5634e16764427',636,'spv',NULL,NULL,NULL,'ok',1,'97103504b0d48af9584e79db6d3abfb3aed28943fb585713c288078d2c799ded');
INSERT INTO "jobs" VALUES(2,2,'b.spv','b.spv','bcb5d45c7bb406cf79ae2d6998aead1e9e8764412183bef525f67ce0fbc6d099',444,'spv',NULL,NULL,NULL,'ok',1,'525031e400eca531a3ca8456643e85f60309d04c839bcaa7527dd448ed58873d');
INSERT INTO "jobs" VALUES(3,1,'a.spv','a.spv','939f47270cb1882889690893597f86eff4836297c77c069a8afde7c43e6f89ef',2652,'spv',NULL,NULL,1,'ok',0,'1011db7e32fcb950f93c8928766549d8cd1d1d4c2a2f19e69943f1220de6ba87');
INSERT INTO "jobs" VALUES(3,2,'b.spv','b.spv','bcb5d45c7bb406cf79ae2d6998aead1e9e8764412183bef525f67ce0fbc6d099',444,'spv',NULL,NULL,NULL,'ok',1,'525031e400eca531a3ca8456643e85f60309d04c839bcaa7527dd448ed58873d');
INSERT INTO "jobs" VALUES(4,1,'bad.frag','bad.frag.spv',NULL,NULL,NULL,NULL,'gfx9',NULL,'failed',0,'056a03b12abb6807bd3dc51c8a9db9c16e6c68a25e7bfc6709799ca718ff7e5c');
INSERT INTO "jobs" VALUES(4,2,'mean.comp','mean.comp.spv','0572b82b87ad46b8b4f4b8f1914383688ed9b41d6fa8e43235ad3061aef22819',1024,'spv',NULL,'gfx9',1,'ok',0,'3195d4b40a5c3ddec9d322767216772ef6b05a5c923ad55cd04fad4bfc795b6a');
CREATE TABLE module_holds (
	digest VARCHAR(64) NOT NULL, 
	holder VARCHAR(64) NOT NULL, 
	held_at DATETIME NOT NULL, 
	CONSTRAINT pk_module_holds PRIMARY KEY (digest, holder), 
	CONSTRAINT fk_module_holds_digest FOREIGN KEY(digest) REFERENCES blobs (digest) ON DELETE CASCADE
);
INSERT INTO "module_holds" VALUES('218772764c53083ae1d3f857db973501bb570c89e41f553336e5634e16764427','','2026-12-30 10:17:25.400929');
INSERT INTO "module_holds" VALUES('bcb5d45c7bb406cf79ae2d6998aead1e9e8764412183bef525f67ce0fbc6d099','','2026-12-30 10:17:25.400929');
INSERT INTO "module_holds" VALUES('939f47270cb1882889690893597f86eff4836297c77c069a8afde7c43e6f89ef','','2026-12-30 10:17:32.488308');
INSERT INTO "module_holds" VALUES('3837c0a4c7269c0ca25c851a459361150efc6908a836080abaf8ff713e490e31','','2026-12-30 10:17:40.812713');
INSERT INTO "module_holds" VALUES('949e0c3fa05481a8e8f1c627decba094dff2778af6bf0d034c09e46140f38a4b','','2026-12-30 10:17:40.812713');
CREATE TABLE phase_lists (
	digest VARCHAR(64) NOT NULL, 
	names JSON NOT NULL, 
	CONSTRAINT pk_phase_lists PRIMARY KEY (digest)
);
INSERT INTO "phase_lists" VALUES('32dbc8b3855c843f4b2769988a6413dc3b6d5337357b9c73a7e95ad92c25253f','["read", "validate", "dead-functions", "inline", "private-to-local", "local-single-block", "local-single-store", "sroa", "ssa", "fold", "dead-branches", "copy-prop-arrays", "fold-subgroups", "value-numbering", "vector-dce", "adce", "merge-blocks", "loop-unroll", "loop-fusion", "loop-peel", "if-convert", "write", "free", "select", "allocate"]');
INSERT INTO "phase_lists" VALUES('46e8bf80dc1bb1ebb813333e660908956fca9080f88de7cde94cbacc156fe2ca','["front-end"]');
INSERT INTO "phase_lists" VALUES('cec1deaf099693f6417a018021da6ecdbb787804a05cde26897b07e7534f438a','["read", "validate", "dead-functions", "inline", "private-to-local", "local-single-block", "local-single-store", "sroa", "ssa", "fold", "dead-branches", "sroa", "copy-prop-arrays", "fold-subgroups", "value-numbering", "vector-dce", "adce", "merge-blocks", "loop-unroll", "loop-fusion", "loop-peel", "lower-subgroups", "licm", "loop-fission", "branch-fusion", "flatten", "fold", "code-motion", "write", "free", "select", "allocate"]');
CREATE TABLE profiles (
	"key" VARCHAR(64) NOT NULL, 
	peaks JSON NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_profiles PRIMARY KEY ("key")
);
CREATE TABLE projects (
	id INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	CONSTRAINT pk_projects PRIMARY KEY (id), 
	CONSTRAINT uq_projects_name UNIQUE (name)
);
INSERT INTO "projects" VALUES(1,'engine');
INSERT INTO "projects" VALUES(2,'sources');
CREATE TABLE refusals (
	run_id INTEGER NOT NULL, 
	needs TEXT NOT NULL, 
	worker TEXT NOT NULL, 
	reason TEXT NOT NULL, 
	retry_at DOUBLE NOT NULL, 
	CONSTRAINT pk_refusals PRIMARY KEY (run_id, needs, worker), 
	CONSTRAINT fk_refusals_run_id FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE
);
CREATE TABLE registered_toolchains (
	id INTEGER NOT NULL, 
	"key" TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	name TEXT NOT NULL, 
	digest VARCHAR(64) NOT NULL, 
	flags JSON NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_registered_toolchains PRIMARY KEY (id), 
	CONSTRAINT uq_registered_toolchains_key UNIQUE ("key"), 
	CONSTRAINT fk_registered_toolchains_digest FOREIGN KEY(digest) REFERENCES blobs (digest)
);
CREATE TABLE remarks (
	result_key VARCHAR(64) NOT NULL, 
	position INTEGER NOT NULL, 
	pass_name TEXT NOT NULL, 
	applied BOOLEAN NOT NULL, 
	message TEXT NOT NULL, 
	subject TEXT, 
	source_file TEXT, 
	source_line BIGINT, 
	CONSTRAINT pk_remarks PRIMARY KEY (result_key, position), 
	CONSTRAINT fk_remarks_result_key FOREIGN KEY(result_key) REFERENCES results ("key") ON DELETE CASCADE
);
CREATE TABLE results (
	"key" VARCHAR(64) NOT NULL, 
	build TEXT, 
	worker TEXT, 
	created_at DATETIME NOT NULL, 
	failure JSON, 
	output_digest VARCHAR(64), 
	output_bytes INTEGER, 
	stats_target TEXT, 
	seconds DOUBLE, 
	verify_seconds DOUBLE, 
	peak_resident_bytes BIGINT, 
	phase_list VARCHAR(64), 
	phase_seconds JSON, 
	phase_instructions_in JSON, 
	phase_instructions_out JSON, 
	phase_live_blocks JSON, 
	phase_peak_bytes JSON, 
	lint_warnings INTEGER, 
	lint_notes INTEGER, 
	lint_unchecked JSON, 
	lint_error TEXT, 
	lint_seconds DOUBLE, outside_files TEXT, 
	CONSTRAINT pk_results PRIMARY KEY ("key"), 
	CONSTRAINT fk_results_build FOREIGN KEY(build) REFERENCES toolchains (build), 
	CONSTRAINT fk_results_output_digest FOREIGN KEY(output_digest) REFERENCES blobs (digest), 
	CONSTRAINT fk_results_phase_list FOREIGN KEY(phase_list) REFERENCES phase_lists (digest)
);
INSERT INTO "results" VALUES('525031e400eca531a3ca8456643e85f60309d04c839bcaa7527dd448ed58873d','21542ce0337510b4faa9ae5854ea4dbd7b8d1d193f53ed88ad5a03f3ed18654d','host:1','2026-12-30 10:17:25.517832',NULL,'bcb5d45c7bb406cf79ae2d6998aead1e9e8764412183bef525f67ce0fbc6d099',444,'gfx10-wave32',0.003158782,NULL,31965184,'32dbc8b3855c843f4b2769988a6413dc3b6d5337357b9c73a7e95ad92c25253f','[0.000303197, 0.000615212, 4.4734e-05, 2.3714e-05, 2.701e-05, 2.1932e-05, 2.4345e-05, 2.0358e-05, 2.0479e-05, 0.000161011, 2.165e-05, 2.7953e-05, 1.7673e-05, 0.000120245, 2.2913e-05, 8.0871e-05, 1.6832e-05, 2.9896e-05, 1.8074e-05, 1.9276e-05, 3.758e-05, 0.000175579, 5.4652e-05, 0.000963743, 0.000283241]','[0, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 0, 6]','[9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 0, 6, 6]','[139, 111, 116, 118, 120, 122, 124, 127, 129, 143, 145, 147, 149, 164, 166, 168, 170, 172, 174, 176, 178, 183, 53, 142, 66]',NULL,0,0,NULL,NULL,7.34980000000051703068e-05,NULL);
INSERT INTO "results" VALUES('97103504b0d48af9584e79db6d3abfb3aed28943fb585713c288078d2c799ded','21542ce0337510b4faa9ae5854ea4dbd7b8d1d193f53ed88ad5a03f3ed18654d','host:1','2026-12-30 10:17:25.517832',NULL,'218772764c53083ae1d3f857db973501bb570c89e41f553336e5634e16764427',636,'gfx10-wave32',0.003922841,NULL,31965184,'32dbc8b3855c843f4b2769988a6413dc3b6d5337357b9c73a7e95ad92c25253f','[0.000415738, 0.0007535, 3.723e-05, 1.6301e-05, 2.7861e-05, 2.4597e-05, 2.8253e-05, 2.0257e-05, 1.6051e-05, 0.000158967, 1.7502e-05, 2.7482e-05, 1.6782e-05, 0.000131936, 2.9276e-05, 0.00011275, 1.6381e-05, 2.8112e-05, 2.1531e-05, 2.2221e-05, 3.3132e-05, 0.000150332, 4.4704e-05, 0.00117564, 0.000586216]','[0, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 0, 11]','[14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 0, 11, 11]','[187, 154, 159, 161, 163, 165, 167, 170, 172, 186, 188, 190, 192, 207, 209, 211, 213, 215, 217, 219, 221, 226, 54, 218, 86]',NULL,0,0,NULL,NULL,1.09774999999978639664e-04,NULL);
INSERT INTO "results" VALUES('1011db7e32fcb950f93c8928766549d8cd1d1d4c2a2f19e69943f1220de6ba87','21542ce0337510b4faa9ae5854ea4dbd7b8d1d193f53ed88ad5a03f3ed18654d','host:1','2026-12-30 10:17:32.644657',NULL,'939f47270cb1882889690893597f86eff4836297c77c069a8afde7c43e6f89ef',2652,'gfx10-wave32',0.007707735,NULL,32002048,'32dbc8b3855c843f4b2769988a6413dc3b6d5337357b9c73a7e95ad92c25253f','[0.001213861, 0.001785702, 4.7218e-05, 1.9337e-05, 2.6971e-05, 2.1419e-05, 2.3685e-05, 1.8645e-05, 1.4727e-05, 0.000228187, 1.7423e-05, 3.0337e-05, 1.6671e-05, 0.000128671, 2.4015e-05, 0.000184244, 1.3776e-05, 2.8003e-05, 1.626e-05, 1.3586e-05, 2.2271e-05, 0.000246071, 0.000117359, 0.00251656, 0.000926855]','[0, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 0, 83]','[86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 0, 83, 83]','[802, 715, 721, 724, 727, 730, 733, 737, 740, 756, 759, 762, 765, 781, 784, 787, 790, 793, 796, 799, 802, 809, 79, 961, 111]',NULL,0,0,NULL,NULL,1.40852999999996342239e-04,NULL);
INSERT INTO "results" VALUES('056a03b12abb6807bd3dc51c8a9db9c16e6c68a25e7bfc6709799ca718ff7e5c',NULL,'host:1','2026-12-30 10:17:41.420110','{"kind": "invalid", "message": "bad.frag:2: ''x'' : undeclared identifier", "phase": "front-end", "diagnostics": [{"code": "front-end", "message": "''x'' : undeclared identifier", "vuid": null, "offset": null, "instruction": null, "source_file": "bad.frag", "source_line": 2}]}',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "results" VALUES('fc7ce5397a272b546141c37d8ca3ea9bedbbb5fabdc29b78148b108f8b8f9610',NULL,'host:1','2026-12-30 10:17:41.420110','{"kind": "invalid", "message": "bad.frag:2: ''x'' : undeclared identifier", "phase": "front-end", "diagnostics": [{"code": "front-end", "message": "''x'' : undeclared identifier", "vuid": null, "offset": null, "instruction": null, "source_file": "bad.frag", "source_line": 2}]}',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "results" VALUES('09fe2eb3914e59441b1e06e9f11c51639ac7b5ab10e730c10802ca78c80b4ed8',NULL,'host:1','2026-12-30 10:17:41.452188',NULL,'0572b82b87ad46b8b4f4b8f1914383688ed9b41d6fa8e43235ad3061aef22819',1024,NULL,0.221019,NULL,NULL,'46e8bf80dc1bb1ebb813333e660908956fca9080f88de7cde94cbacc156fe2ca','[0.221019]',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "results" VALUES('6ffb4a23ca970b46160479f17717e9d8ded55732c604d2d137253b7168e3e505',NULL,'host:1','2026-12-30 10:17:41.452188',NULL,'0572b82b87ad46b8b4f4b8f1914383688ed9b41d6fa8e43235ad3061aef22819',1024,NULL,0.221019,NULL,NULL,'46e8bf80dc1bb1ebb813333e660908956fca9080f88de7cde94cbacc156fe2ca','[0.221019]',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "results" VALUES('3195d4b40a5c3ddec9d322767216772ef6b05a5c923ad55cd04fad4bfc795b6a','21542ce0337510b4faa9ae5854ea4dbd7b8d1d193f53ed88ad5a03f3ed18654d','host:1','2026-12-30 10:17:41.533267',NULL,'7212e9c6070e04df35b1dbf049104d60e08e1eb44ef24ab3de5f7ad63bd33625',880,'gfx9',0.008597729,0.00639109,33046528,'cec1deaf099693f6417a018021da6ecdbb787804a05cde26897b07e7534f438a','[0.001024748, 0.001531796, 9.2102e-05, 2.3114e-05, 3.9844e-05, 0.000133911, 4.8991e-05, 2.7522e-05, 0.000268834, 0.000234489, 2.4465e-05, 2.6409e-05, 4.2571e-05, 0.000716169, 0.000126467, 2.8484e-05, 0.000125735, 2.2733e-05, 5.7036e-05, 2.6109e-05, 3.0697e-05, 6.961e-05, 2.7412e-05, 1.9096e-05, 5.7668e-05, 2.3984e-05, 5.6276e-05, 0.000952922, 0.000319929, 9.2012e-05, 0.001460483, 0.000857665]','[0, 14, 14, 14, 14, 14, 12, 12, 12, 10, 10, 10, 10, 10, 9, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 0, 11]','[14, 14, 14, 14, 14, 12, 12, 12, 10, 10, 10, 10, 10, 9, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 0, 11, 6]','[342, 259, 264, 267, 270, 274, 275, 279, 294, 306, 309, 312, 315, 353, 355, 358, 358, 361, 364, 367, 370, 372, 375, 378, 381, 384, 388, 435, 440, 52, 202, 170]',NULL,1,0,NULL,NULL,1.23146450000000129421e-02,NULL);
CREATE TABLE run_inputs (
	run_id INTEGER NOT NULL, 
	skipped JSON NOT NULL, 
	notes JSON NOT NULL, 
	untranslated INTEGER NOT NULL, 
	slots INTEGER NOT NULL, 
	CONSTRAINT pk_run_inputs PRIMARY KEY (run_id), 
	CONSTRAINT fk_run_inputs_run_id FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE
);
INSERT INTO "run_inputs" VALUES(4,'[]','[]',0,2);
CREATE TABLE runs (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	project_id INTEGER NOT NULL, 
	"commit" TEXT NOT NULL, 
	env TEXT, 
	targets JSON NOT NULL, 
	target_definitions JSON NOT NULL, 
	passes JSON, 
	verify BOOLEAN NOT NULL, 
	profile_memory BOOLEAN NOT NULL, 
	remarks BOOLEAN NOT NULL, 
	state TEXT NOT NULL, 
	total INTEGER NOT NULL, 
	ok INTEGER NOT NULL, 
	failed INTEGER NOT NULL, 
	compiled INTEGER NOT NULL, 
	cached INTEGER NOT NULL, 
	created_at DATETIME NOT NULL, 
	finished_at DATETIME, 
	branch TEXT, 
	ancestors JSON, 
	toolchain TEXT, idempotency_key TEXT, request_digest VARCHAR(64), pruned_at DATETIME, edits TEXT, baseline_branches JSON, compiler_build TEXT, error TEXT, 
	CONSTRAINT fk_runs_project_id FOREIGN KEY(project_id) REFERENCES projects (id), 
	CONSTRAINT fk_runs_toolchain FOREIGN KEY(toolchain) REFERENCES registered_toolchains ("key")
);
INSERT INTO "runs" VALUES(1,1,'c1',NULL,'[]','{}',NULL,0,0,0,'finished',2,2,0,2,0,'2026-12-30 10:17:25.444963','2026-12-30 10:17:25.536528','main','[]',NULL,NULL,NULL,NULL,NULL,NULL,'21542ce0337510b4faa9ae5854ea4dbd7b8d1d193f53ed88ad5a03f3ed18654d',NULL);
INSERT INTO "runs" VALUES(2,1,'c2',NULL,'[]','{}',NULL,0,0,0,'finished',2,2,0,0,2,'2026-12-30 10:17:28.717310','2026-12-30 10:17:28.717310','main','["c1"]',NULL,NULL,NULL,NULL,NULL,NULL,'21542ce0337510b4faa9ae5854ea4dbd7b8d1d193f53ed88ad5a03f3ed18654d',NULL);
INSERT INTO "runs" VALUES(3,1,'c3',NULL,'[]','{}',NULL,0,0,0,'finished',2,2,0,1,1,'2026-12-30 10:17:32.557175','2026-12-30 10:17:32.657283','main','["c2", "c1"]',NULL,NULL,NULL,NULL,NULL,NULL,'21542ce0337510b4faa9ae5854ea4dbd7b8d1d193f53ed88ad5a03f3ed18654d',NULL);
INSERT INTO "runs" VALUES(4,2,'s1',NULL,'["gfx9"]','{}',NULL,1,0,0,'finished',2,1,1,2,0,'2026-12-30 10:17:40.931273','2026-12-30 10:17:41.539450',NULL,'[]',NULL,NULL,NULL,NULL,NULL,NULL,'21542ce0337510b4faa9ae5854ea4dbd7b8d1d193f53ed88ad5a03f3ed18654d',NULL);
CREATE TABLE source_blobs (
	run_id INTEGER NOT NULL, 
	job_id INTEGER NOT NULL, 
	digest VARCHAR(64) NOT NULL, 
	CONSTRAINT pk_source_blobs PRIMARY KEY (run_id, job_id, digest), 
	CONSTRAINT fk_source_blobs_digest FOREIGN KEY(digest) REFERENCES blobs (digest), 
	CONSTRAINT fk_source_blobs_run_id FOREIGN KEY(run_id, job_id) REFERENCES jobs (run_id, id) ON DELETE CASCADE
);
INSERT INTO "source_blobs" VALUES(4,2,'949e0c3fa05481a8e8f1c627decba094dff2778af6bf0d034c09e46140f38a4b');
INSERT INTO "source_blobs" VALUES(4,1,'3837c0a4c7269c0ca25c851a459361150efc6908a836080abaf8ff713e490e31');
CREATE TABLE sources (
	run_id INTEGER NOT NULL, 
	job_id INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	digest VARCHAR(64) NOT NULL, 
	unit JSON NOT NULL, 
	axes JSON, 
	CONSTRAINT pk_sources PRIMARY KEY (run_id, job_id), 
	CONSTRAINT fk_sources_run_id FOREIGN KEY(run_id, job_id) REFERENCES jobs (run_id, id) ON DELETE CASCADE
);
INSERT INTO "sources" VALUES(4,1,'bad.frag','3837c0a4c7269c0ca25c851a459361150efc6908a836080abaf8ff713e490e31','{"path": "bad.frag", "digest": "3837c0a4c7269c0ca25c851a459361150efc6908a836080abaf8ff713e490e31", "env": null, "language": "glsl", "stage": "frag", "entry_point": null, "includes": {}, "include_folders": [], "defines": {}, "constants": []}',NULL);
INSERT INTO "sources" VALUES(4,2,'mean.comp','949e0c3fa05481a8e8f1c627decba094dff2778af6bf0d034c09e46140f38a4b','{"path": "mean.comp", "digest": "949e0c3fa05481a8e8f1c627decba094dff2778af6bf0d034c09e46140f38a4b", "env": null, "language": "glsl", "stage": "comp", "entry_point": null, "includes": {}, "include_folders": [], "defines": {}, "constants": []}',NULL);
CREATE TABLE tokens (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	digest VARCHAR(64) NOT NULL, 
	name TEXT NOT NULL, 
	role TEXT NOT NULL, 
	projects JSON, 
	created_at DATETIME NOT NULL, 
	revoked_at DATETIME, 
	CONSTRAINT uq_tokens_digest UNIQUE (digest)
);
INSERT INTO "tokens" VALUES(1,'0f0c4ef1a4b138d9aa4f7b5317d39bb6901f5dd01875c2d36558f1d467388801','reader','read',NULL,'2026-12-30 09:00:00.000000',NULL);
CREATE TABLE toolchains (
	build TEXT NOT NULL, 
	version TEXT NOT NULL, 
	compiled BOOLEAN NOT NULL, 
	CONSTRAINT pk_toolchains PRIMARY KEY (build)
);
INSERT INTO "toolchains" VALUES('21542ce0337510b4faa9ae5854ea4dbd7b8d1d193f53ed88ad5a03f3ed18654d','0.1.0',0);
CREATE TABLE trend_steps (
	run_id INTEGER NOT NULL, 
	target TEXT NOT NULL, 
	before_run_id INTEGER NOT NULL, 
	times JSON NOT NULL, 
	scales JSON NOT NULL, 
	basis TEXT NOT NULL, 
	CONSTRAINT pk_trend_steps PRIMARY KEY (run_id, target, before_run_id), 
	CONSTRAINT fk_trend_steps_run_id FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE, 
	CONSTRAINT fk_trend_steps_before_run_id FOREIGN KEY(before_run_id) REFERENCES runs (id) ON DELETE CASCADE
);
INSERT INTO "trend_steps" VALUES(2,'',1,'{}','{}','same');
INSERT INTO "trend_steps" VALUES(3,'',2,'{}','{}','same');
CREATE TABLE trends (
	run_id INTEGER NOT NULL, 
	target TEXT NOT NULL, 
	shaders INTEGER NOT NULL, 
	shader_set VARCHAR(64) NOT NULL, 
	hosts JSON NOT NULL, 
	totals JSON NOT NULL, 
	highest_resident_bytes BIGINT NOT NULL, 
	outliers JSON NOT NULL, 
	sample BLOB NOT NULL, 
	CONSTRAINT pk_trends PRIMARY KEY (run_id, target), 
	CONSTRAINT fk_trends_run_id FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE
);
INSERT INTO "trends" VALUES(3,'',2,'7e240b4d35dcfa2e','["host"]','{"seconds:total": 0.010866517, "seconds:read": 0.001517058, "seconds:validate": 0.002400914, "seconds:dead-functions": 9.1952e-05, "seconds:inline": 4.3051e-05, "seconds:private-to-local": 5.3981e-05, "seconds:local-single-block": 4.3351e-05, "seconds:local-single-store": 4.803e-05, "seconds:sroa": 3.9003e-05, "seconds:ssa": 3.5206e-05, "seconds:fold": 0.000389198, "seconds:dead-branches": 3.9073e-05, "seconds:copy-prop-arrays": 5.829e-05, "seconds:fold-subgroups": 3.4344e-05, "seconds:value-numbering": 0.000248916, "seconds:vector-dce": 4.6928e-05, "seconds:adce": 0.000265115, "seconds:merge-blocks": 3.0608e-05, "seconds:loop-unroll": 5.7899e-05, "seconds:loop-fusion": 3.4334e-05, "seconds:loop-peel": 3.2862e-05, "seconds:if-convert": 5.9851e-05, "seconds:write": 0.00042165, "seconds:free": 0.000172011, "seconds:select": 0.003480303, "seconds:allocate": 0.001210096, "jobs": 2.0, "resident": 63967232.0, "allocated": 0.0, "entry_points": 2.0, "sgprs": 16.0, "vgprs": 43.0, "spilled_sgprs": 0.0, "spilled_vgprs": 0.0, "scratch_bytes": 0.0, "lds_bytes": 0.0, "occupancy": 32.0, "instructions": 130.0, "valu": 46.0, "salu": 0.0, "smem": 0.0, "vmem": 84.0, "lds": 0.0, "branch": 0.0, "loops": 0.0, "uniform_branches": 0.0, "divergent_branches": 0.0, "cycles": 731.0}',32002048,'[]',X'D079B868D50E463783FEE26A278417289AC0B7596BBB18F6BC01000091034F3B6AF69E392E46213AC4A03B386DEDC6378993E2379DFAB7377D38CC3779C6AA3751CAAB3710D52839059DB5379C7CEA377A4094370B2CFC384B35C0374A99A93872328D372CC9FA379F9D9737E5B2A137389F1D38A11B3839233A6538B3A37C3AF77F94390000803F00E0F34B000000000000803F000000410000004000000000000000000000000000000000000080410000C0400000804000000000000000000000004000000000000000000000000000000000000000000000A3435E8024CD77FCDD46EFF3E2EA562CE8A76835395776333FA25C0A00002B91FC3B6B1A9F3A370EEA3AF10B4638E435A237C83FE237F4ACB33726AFC637D5679C37FC1377377B456F399C279237367CFE37B3D88B37DCEB0639D273C9379F314139781F6737FCE7EA37166688376DEF63379CD2BA3717038139A21EF638DFEC243B30F8723A0000803F0028F44B000000000000803F000000410000244200000000000000000000000000000000000080410000F8420000284200000000000000000000A44200000000000000000000000000000000000000000080CA43');
INSERT INTO "trends" VALUES(2,'',2,'7e240b4d35dcfa2e','["host"]','{"seconds:total": 0.007081623, "seconds:read": 0.000718935, "seconds:validate": 0.001368712, "seconds:dead-functions": 8.1964e-05, "seconds:inline": 4.0015e-05, "seconds:private-to-local": 5.4871e-05, "seconds:local-single-block": 4.6529e-05, "seconds:local-single-store": 5.2598e-05, "seconds:sroa": 4.0615e-05, "seconds:ssa": 3.653e-05, "seconds:fold": 0.000319978, "seconds:dead-branches": 3.9152e-05, "seconds:copy-prop-arrays": 5.5435e-05, "seconds:fold-subgroups": 3.4455e-05, "seconds:value-numbering": 0.000252181, "seconds:vector-dce": 5.2189e-05, "seconds:adce": 0.000193621, "seconds:merge-blocks": 3.3213e-05, "seconds:loop-unroll": 5.8008e-05, "seconds:loop-fusion": 3.9605e-05, "seconds:loop-peel": 4.1497e-05, "seconds:if-convert": 7.0712e-05, "seconds:write": 0.000325911, "seconds:free": 9.9356e-05, "seconds:select": 0.002139383, "seconds:allocate": 0.000869457, "jobs": 2.0, "resident": 63930368.0, "allocated": 0.0, "entry_points": 2.0, "sgprs": 16.0, "vgprs": 7.0, "spilled_sgprs": 0.0, "spilled_vgprs": 0.0, "scratch_bytes": 0.0, "lds_bytes": 0.0, "occupancy": 32.0, "instructions": 22.0, "valu": 10.0, "salu": 0.0, "smem": 0.0, "vmem": 12.0, "lds": 0.0, "branch": 0.0, "loops": 0.0, "uniform_branches": 0.0, "divergent_branches": 0.0, "cycles": 659.0}',31965184,'[]',X'D079B868D50E463783FEE26A278417289AC0B7596BBB18F6BC01000091034F3B6AF69E392E46213AC4A03B386DEDC6378993E2379DFAB7377D38CC3779C6AA3751CAAB3710D52839059DB5379C7CEA377A4094370B2CFC384B35C0374A99A93872328D372CC9FA379F9D9737E5B2A137389F1D38A11B3839233A6538B3A37C3AF77F94390000803F00E0F34B000000000000803F000000410000004000000000000000000000000000000000000080410000C0400000804000000000000000000000004000000000000000000000000000000000000000000000A3435E8024CD77FCDD4621553C49CD31CF4A5E14112393EBB2187C0200002D8B803B69F7D9398786453A68271C3822BE88370BB7E937A855CE37DB00ED3794EDA93743A5863761B0263942D192372589E63712C78C374D580A39BB95F5373274EC38EE6989370FD2EB37789DB4373C67BA3737F70A3870A21D398E803B38EF179A3A4AAC193A0000803F00E0F34B000000000000803F000000410000A0400000000000000000000000000000000000008041000080410000C04000000000000000000000204100000000000000000000000000000000000000000080A643');
INSERT INTO "trends" VALUES(1,'',2,'7e240b4d35dcfa2e','["host"]','{"seconds:total": 0.007081623, "seconds:read": 0.000718935, "seconds:validate": 0.001368712, "seconds:dead-functions": 8.1964e-05, "seconds:inline": 4.0015e-05, "seconds:private-to-local": 5.4871e-05, "seconds:local-single-block": 4.6529e-05, "seconds:local-single-store": 5.2598e-05, "seconds:sroa": 4.0615e-05, "seconds:ssa": 3.653e-05, "seconds:fold": 0.000319978, "seconds:dead-branches": 3.9152e-05, "seconds:copy-prop-arrays": 5.5435e-05, "seconds:fold-subgroups": 3.4455e-05, "seconds:value-numbering": 0.000252181, "seconds:vector-dce": 5.2189e-05, "seconds:adce": 0.000193621, "seconds:merge-blocks": 3.3213e-05, "seconds:loop-unroll": 5.8008e-05, "seconds:loop-fusion": 3.9605e-05, "seconds:loop-peel": 4.1497e-05, "seconds:if-convert": 7.0712e-05, "seconds:write": 0.000325911, "seconds:free": 9.9356e-05, "seconds:select": 0.002139383, "seconds:allocate": 0.000869457, "jobs": 2.0, "resident": 63930368.0, "allocated": 0.0, "entry_points": 2.0, "sgprs": 16.0, "vgprs": 7.0, "spilled_sgprs": 0.0, "spilled_vgprs": 0.0, "scratch_bytes": 0.0, "lds_bytes": 0.0, "occupancy": 32.0, "instructions": 22.0, "valu": 10.0, "salu": 0.0, "smem": 0.0, "vmem": 12.0, "lds": 0.0, "branch": 0.0, "loops": 0.0, "uniform_branches": 0.0, "divergent_branches": 0.0, "cycles": 659.0}',31965184,'[]',X'D079B868D50E463783FEE26A278417289AC0B7596BBB18F6BC01000091034F3B6AF69E392E46213AC4A03B386DEDC6378993E2379DFAB7377D38CC3779C6AA3751CAAB3710D52839059DB5379C7CEA377A4094370B2CFC384B35C0374A99A93872328D372CC9FA379F9D9737E5B2A137389F1D38A11B3839233A6538B3A37C3AF77F94390000803F00E0F34B000000000000803F000000410000004000000000000000000000000000000000000080410000C0400000804000000000000000000000004000000000000000000000000000000000000000000000A3435E8024CD77FCDD4621553C49CD31CF4A5E14112393EBB2187C0200002D8B803B69F7D9398786453A68271C3822BE88370BB7E937A855CE37DB00ED3794EDA93743A5863761B0263942D192372589E63712C78C374D580A39BB95F5373274EC38EE6989370FD2EB37789DB4373C67BA3737F70A3870A21D398E803B38EF179A3A4AAC193A0000803F00E0F34B000000000000803F000000410000A0400000000000000000000000000000000000008041000080410000C04000000000000000000000204100000000000000000000000000000000000000000080A643');
CREATE TABLE workers (
	name TEXT NOT NULL, 
	slots INTEGER NOT NULL, 
	build TEXT NOT NULL, 
	started_at DOUBLE NOT NULL, 
	seen_at DOUBLE NOT NULL, abilities TEXT DEFAULT '' NOT NULL, 
	CONSTRAINT pk_workers PRIMARY KEY (name)
);
CREATE INDEX ix_results_output_digest ON results (output_digest);
CREATE INDEX ix_runs_commit ON runs ("commit");
CREATE INDEX ix_runs_project_id_id ON runs (project_id, id);
CREATE INDEX ix_comparisons_base_run_id ON comparisons (base_run_id);
CREATE INDEX ix_comparisons_head_run_id ON comparisons (head_run_id);
CREATE INDEX ix_acceptances_project_id ON acceptances (project_id);
CREATE INDEX ix_jobs_input_digest ON jobs (input_digest);
CREATE INDEX ix_jobs_result_key ON jobs (result_key);
CREATE INDEX ix_jobs_run_id_chunk_number ON jobs (run_id, chunk_number);
CREATE UNIQUE INDEX ix_runs_project_id_idempotency_key ON runs (project_id, idempotency_key);
CREATE UNIQUE INDEX ix_comparisons_head_run_id_idempotency_key ON comparisons (head_run_id, idempotency_key);
CREATE INDEX ix_jobs_run_id_status ON jobs (run_id, status);
CREATE INDEX ix_entry_points_verdict ON entry_points (verdict);
CREATE INDEX ix_source_blobs_digest ON source_blobs (digest);
CREATE INDEX ix_job_sources_translation_key ON job_sources (translation_key);
CREATE INDEX ix_job_sources_run_id_source_id ON job_sources (run_id, source_id);
CREATE INDEX ix_chunks_turn_id ON chunks (turn, id);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('chunks',5);
INSERT INTO "sqlite_sequence" VALUES('runs',4);
INSERT INTO "sqlite_sequence" VALUES('comparisons',3);
INSERT INTO "sqlite_sequence" VALUES('tokens',1);
COMMIT;

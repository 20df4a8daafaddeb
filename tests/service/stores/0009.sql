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
INSERT INTO "acceptances" VALUES(1,1,1,'more lights','[{"metric": "occupancy", "shader": "a.spv", "entry_point": "compute main", "gpu": "navi21", "base": 16.0, "head": 10.0, "change": "16 -> 10 (-37.5%)"}, {"metric": "occupancy", "shader": "a.spv", "entry_point": "compute main", "gpu": "model:gfx9", "base": 10.0, "head": 5.0, "change": "10 -> 5 (-50.0%)"}, {"metric": "instructions", "shader": "a.spv", "entry_point": "compute main", "gpu": "navi21", "base": 26.0, "head": 170.0, "change": "26 -> 170 (+553.8%)"}, {"metric": "instructions", "shader": "a.spv", "entry_point": "compute main", "gpu": "model:gfx9", "base": 18.0, "head": 155.0, "change": "18 -> 155 (+761.1%)"}, {"metric": "cycles", "shader": "a.spv", "entry_point": "compute main", "gpu": "model:gfx9", "base": 675.0, "head": 983.0, "change": "675 -> 983 (+45.6%)"}, {"metric": "cycles", "shader": "a.spv", "entry_point": "compute main", "gpu": "navi21", "base": 695.0, "head": 875.0, "change": "695 -> 875 (+25.9%)"}]','2026-12-31 03:43:19.370937',NULL);
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0009');
CREATE TABLE blobs (
	digest VARCHAR(64) NOT NULL, 
	size INTEGER NOT NULL, 
	created_at DATETIME NOT NULL, 
	data BLOB NOT NULL, 
	CONSTRAINT pk_blobs PRIMARY KEY (digest)
);
INSERT INTO "blobs" VALUES('218772764c53083ae1d3f857db973501bb570c89e41f553336e5634e16764427',636,'2026-12-31 03:42:57.232199',X'030223070006010000000000180000000000000011000200010000000E00030000000000010000000F00060005000000010000006D61696E0000000002000000100006000100000011000000010000000100000001000000470003000300000002000000480005000300000000000000230000000000000047000400020000002200000000000000470004000200000021000000000000001300020004000000210003000500000004000000150004000600000020000000000000001E000300030000000600000020000400070000000C0000000300000020000400080000000C000000060000003B00040007000000020000000C0000002B0004000600000009000000000000002B000400060000000A000000010000002B000400060000000B000000070000003600050004000000010000000000000005000000F80002000C00000041000500080000000D0000000200000009000000EA000700060000000E0000000D0000000A000000090000000B000000EA000700060000000F0000000D0000000A000000090000000B000000EA00070006000000100000000D0000000A000000090000000B000000EA00070006000000110000000D0000000A000000090000000B000000EA00070006000000120000000D0000000A000000090000000B000000E500070006000000130000000D0000000A000000090000000F000000E500070006000000140000000D0000000A0000000900000010000000E500070006000000150000000D0000000A0000000900000011000000E500070006000000160000000D0000000A00000009000000120000008000050006000000170000000E0000000B0000003E0003000D00000017000000FD00010038000100');
INSERT INTO "blobs" VALUES('42141b44bdb81f612d689e954bdeb618d0a38276f61a073690e363a78c020410',468,'2026-12-31 03:42:57.232199',X'030223070006010000000000120000000000000011000200010000000E00030000000000010000000F00060005000000010000006D61696E0000000002000000100006000100000011000000010000000100000001000000470003000300000002000000480005000300000000000000230000000000000047000400020000002200000000000000470004000200000021000000000000001300020004000000210003000500000004000000150004000600000020000000000000001E000300030000000600000020000400070000000C0000000300000020000400080000000C000000060000003B00040007000000020000000C0000002B0004000600000009000000000000002B000400060000000A000000010000002B000400060000000B000000070000003600050004000000010000000000000005000000F80002000C00000041000500080000000D0000000200000009000000EA000700060000000E0000000D0000000A000000090000000B000000EA000700060000000F0000000D0000000A000000090000000B000000E500070006000000100000000D0000000A000000090000000F0000008000050006000000110000000E0000000B0000003E0003000D00000011000000FD00010038000100');
INSERT INTO "blobs" VALUES('939f47270cb1882889690893597f86eff4836297c77c069a8afde7c43e6f89ef',2652,'2026-12-31 03:43:05.035235',X'030223070006010000000000600000000000000011000200010000000E00030000000000010000000F00060005000000010000006D61696E0000000002000000100006000100000011000000010000000100000001000000470003000300000002000000480005000300000000000000230000000000000047000400020000002200000000000000470004000200000021000000000000001300020004000000210003000500000004000000150004000600000020000000000000001E000300030000000600000020000400070000000C0000000300000020000400080000000C000000060000003B00040007000000020000000C0000002B0004000600000009000000000000002B000400060000000A000000010000002B000400060000000B000000070000003600050004000000010000000000000005000000F80002000C00000041000500080000000D0000000200000009000000EA000700060000000E0000000D0000000A000000090000000B000000EA000700060000000F0000000D0000000A000000090000000B000000EA00070006000000100000000D0000000A000000090000000B000000EA00070006000000110000000D0000000A000000090000000B000000EA00070006000000120000000D0000000A000000090000000B000000EA00070006000000130000000D0000000A000000090000000B000000EA00070006000000140000000D0000000A000000090000000B000000EA00070006000000150000000D0000000A000000090000000B000000EA00070006000000160000000D0000000A000000090000000B000000EA00070006000000170000000D0000000A000000090000000B000000EA00070006000000180000000D0000000A000000090000000B000000EA00070006000000190000000D0000000A000000090000000B000000EA000700060000001A0000000D0000000A000000090000000B000000EA000700060000001B0000000D0000000A000000090000000B000000EA000700060000001C0000000D0000000A000000090000000B000000EA000700060000001D0000000D0000000A000000090000000B000000EA000700060000001E0000000D0000000A000000090000000B000000EA000700060000001F0000000D0000000A000000090000000B000000EA00070006000000200000000D0000000A000000090000000B000000EA00070006000000210000000D0000000A000000090000000B000000EA00070006000000220000000D0000000A000000090000000B000000EA00070006000000230000000D0000000A000000090000000B000000EA00070006000000240000000D0000000A000000090000000B000000EA00070006000000250000000D0000000A000000090000000B000000EA00070006000000260000000D0000000A000000090000000B000000EA00070006000000270000000D0000000A000000090000000B000000EA00070006000000280000000D0000000A000000090000000B000000EA00070006000000290000000D0000000A000000090000000B000000EA000700060000002A0000000D0000000A000000090000000B000000EA000700060000002B0000000D0000000A000000090000000B000000EA000700060000002C0000000D0000000A000000090000000B000000EA000700060000002D0000000D0000000A000000090000000B000000EA000700060000002E0000000D0000000A000000090000000B000000EA000700060000002F0000000D0000000A000000090000000B000000EA00070006000000300000000D0000000A000000090000000B000000EA00070006000000310000000D0000000A000000090000000B000000EA00070006000000320000000D0000000A000000090000000B000000EA00070006000000330000000D0000000A000000090000000B000000EA00070006000000340000000D0000000A000000090000000B000000EA00070006000000350000000D0000000A000000090000000B000000EA00070006000000360000000D0000000A000000090000000B000000E500070006000000370000000D0000000A000000090000000F000000E500070006000000380000000D0000000A0000000900000010000000E500070006000000390000000D0000000A0000000900000011000000E5000700060000003A0000000D0000000A0000000900000012000000E5000700060000003B0000000D0000000A0000000900000013000000E5000700060000003C0000000D0000000A0000000900000014000000E5000700060000003D0000000D0000000A0000000900000015000000E5000700060000003E0000000D0000000A0000000900000016000000E5000700060000003F0000000D0000000A0000000900000017000000E500070006000000400000000D0000000A0000000900000018000000E500070006000000410000000D0000000A0000000900000019000000E500070006000000420000000D0000000A000000090000001A000000E500070006000000430000000D0000000A000000090000001B000000E500070006000000440000000D0000000A000000090000001C000000E500070006000000450000000D0000000A000000090000001D000000E500070006000000460000000D0000000A000000090000001E000000E500070006000000470000000D0000000A000000090000001F000000E500070006000000480000000D0000000A0000000900000020000000E500070006000000490000000D0000000A0000000900000021000000E5000700060000004A0000000D0000000A0000000900000022000000E5000700060000004B0000000D0000000A0000000900000023000000E5000700060000004C0000000D0000000A0000000900000024000000E5000700060000004D0000000D0000000A0000000900000025000000E5000700060000004E0000000D0000000A0000000900000026000000E5000700060000004F0000000D0000000A0000000900000027000000E500070006000000500000000D0000000A0000000900000028000000E500070006000000510000000D0000000A0000000900000029000000E500070006000000520000000D0000000A000000090000002A000000E500070006000000530000000D0000000A000000090000002B000000E500070006000000540000000D0000000A000000090000002C000000E500070006000000550000000D0000000A000000090000002D000000E500070006000000560000000D0000000A000000090000002E000000E500070006000000570000000D0000000A000000090000002F000000E500070006000000580000000D0000000A0000000900000030000000E500070006000000590000000D0000000A0000000900000031000000E5000700060000005A0000000D0000000A0000000900000032000000E5000700060000005B0000000D0000000A0000000900000033000000E5000700060000005C0000000D0000000A0000000900000034000000E5000700060000005D0000000D0000000A0000000900000035000000E5000700060000005E0000000D0000000A000000090000003600000080000500060000005F0000000E0000000B0000003E0003000D0000005F000000FD00010038000100');
INSERT INTO "blobs" VALUES('47223c6dfe885f777f81da5f5abe58445ee2055aecb54a4393e7124d59046055',32,'2026-12-31 03:43:10.381787',X'2376657273696F6E203435300A766F6964206D61696E2829207B20783B207D0A');
INSERT INTO "blobs" VALUES('7175dfe72ea3a5552f806ee67fe9ccaa61d1ee82ec1eff072b12e80e93d659aa',207,'2026-12-31 03:43:10.381787',X'2376657273696F6E203435300A23657874656E73696F6E20474C5F6D6164655F7570203A207761726E0A6C61796F7574286C6F63616C5F73697A655F78203D2036342920696E3B0A6C61796F757428636F6E7374616E745F6964203D20302920636F6E73742075696E74204E203D20313B0A6C61796F75742862696E64696E67203D203029206275666665722042207B2075696E7420765B5D3B207D3B0A766F6964206D61696E2829207B20765B676C5F4C6F63616C496E766F636174696F6E496E6465785D202A3D204E3B207D0A');
INSERT INTO "blobs" VALUES('feba4f3e90356af2fecd38e872b130a56cf502b89c7de5415a467c9419ede58a',832,'2026-12-31 03:43:12.256777',X'03022307000001000B000D001A0000000000000011000200010000000B00060001000000474C534C2E7374642E343530000000000E00030000000000010000000F00060005000000040000006D61696E000000000E0000001000060004000000110000004000000001000000010000000300030002000000C201000004000A00474C5F474F4F474C455F6370705F7374796C655F6C696E655F646972656374697665000004000800474C5F474F4F474C455F696E636C7564655F6469726563746976650005000400040000006D61696E0000000005000300080000004200000006000400080000000000000076000000050003000A00000000000000050008000E000000676C5F4C6F63616C496E766F636174696F6E496E6465780005000300100000004E000000470004000700000006000000040000004700030008000000030000004800050008000000000000002300000000000000470004000A0000002100000000000000470004000A0000002200000000000000470004000E0000000B0000001D0000004700040010000000010000000000000047000400190000000B000000190000001300020002000000210003000300000002000000150004000600000020000000000000001D00030007000000060000001E0003000800000007000000200004000900000002000000080000003B000400090000000A00000002000000150004000B00000020000000010000002B0004000B0000000C00000000000000200004000D00000001000000060000003B0004000D0000000E000000010000003200040006000000100000000100000020000400110000000200000006000000170004001600000006000000030000002B0004000600000017000000400000002B0004000600000018000000010000002C00060016000000190000001700000018000000180000003600050002000000040000000000000003000000F8000200050000003D000400060000000F0000000E0000004100060011000000120000000A0000000C0000000F0000003D00040006000000130000001200000084000500060000001400000013000000100000004100060011000000150000000A0000000C0000000F0000003E0003001500000014000000FD00010038000100');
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
	CONSTRAINT uq_chunks_run_id_number UNIQUE (run_id, number), 
	CONSTRAINT fk_chunks_comparison_id FOREIGN KEY(comparison_id) REFERENCES comparisons (id) ON DELETE CASCADE, 
	CONSTRAINT fk_chunks_run_id FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE
);
CREATE TABLE comparisons (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	base_run_id INTEGER NOT NULL, 
	head_run_id INTEGER NOT NULL, 
	state TEXT NOT NULL, 
	policy JSON NOT NULL, 
	exact JSON NOT NULL, 
	measured JSON, 
	created_at DATETIME NOT NULL, idempotency_key TEXT, is_gate BOOLEAN DEFAULT 0 NOT NULL, remeasured_base_id INTEGER, remeasured_head_id INTEGER, 
	CONSTRAINT fk_comparisons_base_run_id FOREIGN KEY(base_run_id) REFERENCES runs (id) ON DELETE CASCADE, 
	CONSTRAINT fk_comparisons_head_run_id FOREIGN KEY(head_run_id) REFERENCES runs (id) ON DELETE CASCADE
);
INSERT INTO "comparisons" VALUES(1,2,3,'finished','{"thresholds": {}, "time": {"enabled": true, "total_percent": 3.0, "pass_percent": 15.0, "shader_percent": 30.0, "shader_pass_percent": 100.0, "max_rounds": 20}, "allow_missing": false, "max_measured_shaders": 1000, "accept": []}','{"regressions": [{"metric": "occupancy", "shader": "a.spv", "entry_point": "compute main", "gpu": "navi21", "base": 16.0, "head": 10.0, "change": "16 -> 10 (-37.5%)"}, {"metric": "instructions", "shader": "a.spv", "entry_point": "compute main", "gpu": "navi21", "base": 26.0, "head": 170.0, "change": "26 -> 170 (+553.8%)"}, {"metric": "cycles", "shader": "a.spv", "entry_point": "compute main", "gpu": "navi21", "base": 695.0, "head": 875.0, "change": "695 -> 875 (+25.9%)"}, {"metric": "occupancy", "shader": "a.spv", "entry_point": "compute main", "gpu": "model:gfx9", "base": 10.0, "head": 5.0, "change": "10 -> 5 (-50.0%)"}, {"metric": "instructions", "shader": "a.spv", "entry_point": "compute main", "gpu": "model:gfx9", "base": 18.0, "head": 155.0, "change": "18 -> 155 (+761.1%)"}, {"metric": "cycles", "shader": "a.spv", "entry_point": "compute main", "gpu": "model:gfx9", "base": 675.0, "head": 983.0, "change": "675 -> 983 (+45.6%)"}], "metrics": [{"metric": "sgprs", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 256, "shared_head": 256, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "vgprs", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 16, "shared_head": 56, "affected_base": 8, "affected_head": 48, "helped": 0, "hurt": 1, "most_hurt": [{"shader": "a.spv", "target": null, "entry_point": "compute main", "base": 8, "head": 48}], "most_helped": []}, {"metric": "spilled_sgprs", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "spilled_vgprs", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "code_bytes", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 224, "shared_head": 1088, "affected_base": 148, "affected_head": 1012, "helped": 0, "hurt": 1, "most_hurt": [{"shader": "a.spv", "target": null, "entry_point": "compute main", "base": 148, "head": 1012}], "most_helped": []}, {"metric": "lds_bytes", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "scratch_bytes", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "occupancy", "phase": null, "gpu": "navi21", "higher_is_better": true, "shared_base": 32, "shared_head": 26, "affected_base": 16, "affected_head": 10, "helped": 0, "hurt": 1, "most_hurt": [{"shader": "a.spv", "target": null, "entry_point": "compute main", "base": 16, "head": 10}], "most_helped": []}, {"metric": "instructions", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 40, "shared_head": 184, "affected_base": 26, "affected_head": 170, "helped": 0, "hurt": 1, "most_hurt": [{"shader": "a.spv", "target": null, "entry_point": "compute main", "base": 26, "head": 170}], "most_helped": []}, {"metric": "copies", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 9, "shared_head": 45, "affected_base": 6, "affected_head": 42, "helped": 0, "hurt": 1, "most_hurt": [{"shader": "a.spv", "target": null, "entry_point": "compute main", "base": 6, "head": 42}], "most_helped": []}, {"metric": "branch", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "cycles", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 1379, "shared_head": 1559, "affected_base": 695, "affected_head": 875, "helped": 0, "hurt": 1, "most_hurt": [{"shader": "a.spv", "target": null, "entry_point": "compute main", "base": 695, "head": 875}], "most_helped": []}, {"metric": "inverse_throughput", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 5516, "shared_head": 8336, "affected_base": 2780, "affected_head": 5600, "helped": 0, "hurt": 1, "most_hurt": [{"shader": "a.spv", "target": null, "entry_point": "compute main", "base": 2780, "head": 5600}], "most_helped": []}, {"metric": "vmem_clause", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 10, "shared_head": 82, "affected_base": 8, "affected_head": 80, "helped": 0, "hurt": 1, "most_hurt": [{"shader": "a.spv", "target": null, "entry_point": "compute main", "base": 8, "head": 80}], "most_helped": []}, {"metric": "smem_clause", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 2, "shared_head": 2, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "presched_sgprs", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 10, "shared_head": 10, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "presched_vgprs", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 8, "shared_head": 44, "affected_base": 5, "affected_head": 41, "helped": 0, "hurt": 1, "most_hurt": [{"shader": "a.spv", "target": null, "entry_point": "compute main", "base": 5, "head": 41}], "most_helped": []}, {"metric": "sgprs", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 12, "shared_head": 12, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "vgprs", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 8, "shared_head": 44, "affected_base": 5, "affected_head": 41, "helped": 0, "hurt": 1, "most_hurt": [{"shader": "a.spv", "target": null, "entry_point": "compute main", "base": 5, "head": 41}], "most_helped": []}, {"metric": "spilled_sgprs", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "spilled_vgprs", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "scratch_bytes", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "lds_bytes", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "occupancy", "phase": null, "gpu": "model:gfx9", "higher_is_better": true, "shared_base": 20, "shared_head": 15, "affected_base": 10, "affected_head": 5, "helped": 0, "hurt": 1, "most_hurt": [{"shader": "a.spv", "target": null, "entry_point": "compute main", "base": 10, "head": 5}], "most_helped": []}, {"metric": "instructions", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 27, "shared_head": 164, "affected_base": 18, "affected_head": 155, "helped": 0, "hurt": 1, "most_hurt": [{"shader": "a.spv", "target": null, "entry_point": "compute main", "base": 18, "head": 155}], "most_helped": []}, {"metric": "valu", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 9, "shared_head": 45, "affected_base": 6, "affected_head": 42, "helped": 0, "hurt": 1, "most_hurt": [{"shader": "a.spv", "target": null, "entry_point": "compute main", "base": 6, "head": 42}], "most_helped": []}, {"metric": "salu", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 2, "shared_head": 31, "affected_base": 1, "affected_head": 30, "helped": 0, "hurt": 1, "most_hurt": [{"shader": "a.spv", "target": null, "entry_point": "compute main", "base": 1, "head": 30}], "most_helped": []}, {"metric": "smem", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 2, "shared_head": 2, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "vmem", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 14, "shared_head": 86, "affected_base": 10, "affected_head": 82, "helped": 0, "hurt": 1, "most_hurt": [{"shader": "a.spv", "target": null, "entry_point": "compute main", "base": 10, "head": 82}], "most_helped": []}, {"metric": "lds", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "branch", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "loops", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "uniform_branches", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "divergent_branches", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "cycles", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 1338, "shared_head": 1646, "affected_base": 675, "affected_head": 983, "helped": 0, "hurt": 1, "most_hurt": [{"shader": "a.spv", "target": null, "entry_point": "compute main", "base": 675, "head": 983}], "most_helped": []}], "notes": ["The figures for navi21 are from radv Mesa 22.3.6.", "The figures for model:gfx9 are from model 4ef0e17be800981844174d40b947d07087c1fe00bc7ca7dea50efe36be7b8b8a.", "Nothing was measured afresh: both runs have the same compiler."], "shaders": {"shared": 2, "edited": 1, "added": 0, "missing": 0, "fixed": 0, "still_failing": 0}}',NULL,'2026-12-31 03:43:16.427025',NULL,1,NULL,NULL);
INSERT INTO "comparisons" VALUES(2,1,2,'finished','{"thresholds": {}, "time": {"enabled": true, "total_percent": 3.0, "pass_percent": 15.0, "shader_percent": 30.0, "shader_pass_percent": 100.0, "max_rounds": 20}, "allow_missing": false, "max_measured_shaders": 1000, "accept": []}','{"notes": ["The base has no figures for navi21. The base''s stored outputs were measured again, as run 5.", "Nothing was timed: both runs have the same compiler."], "shaders": {"shared": 2, "edited": 0, "added": 0, "missing": 0, "fixed": 0, "still_failing": 0}}','{"regressions": [], "metrics": [{"metric": "sgprs", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 256, "shared_head": 256, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "vgprs", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 16, "shared_head": 16, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "spilled_sgprs", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "spilled_vgprs", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "code_bytes", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 224, "shared_head": 224, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "lds_bytes", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "scratch_bytes", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "occupancy", "phase": null, "gpu": "navi21", "higher_is_better": true, "shared_base": 32, "shared_head": 32, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "instructions", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 40, "shared_head": 40, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "copies", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 9, "shared_head": 9, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "branch", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "cycles", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 1379, "shared_head": 1379, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "inverse_throughput", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 5516, "shared_head": 5516, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "vmem_clause", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 10, "shared_head": 10, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "smem_clause", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 2, "shared_head": 2, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "presched_sgprs", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 10, "shared_head": 10, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "presched_vgprs", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 8, "shared_head": 8, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "sgprs", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 12, "shared_head": 12, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "vgprs", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 8, "shared_head": 8, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "spilled_sgprs", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "spilled_vgprs", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "scratch_bytes", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "lds_bytes", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "occupancy", "phase": null, "gpu": "model:gfx9", "higher_is_better": true, "shared_base": 20, "shared_head": 20, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "instructions", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 27, "shared_head": 27, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "valu", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 9, "shared_head": 9, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "salu", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 2, "shared_head": 2, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "smem", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 2, "shared_head": 2, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "vmem", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 14, "shared_head": 14, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "lds", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "branch", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "loops", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "uniform_branches", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "divergent_branches", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "cycles", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 1338, "shared_head": 1338, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}], "times": [], "notes": ["The figures for navi21 are from radv Mesa 22.3.6.", "The figures for model:gfx9 are from model 4ef0e17be800981844174d40b947d07087c1fe00bc7ca7dea50efe36be7b8b8a."], "doubts": [], "shaders": null, "measurement": null}','2026-12-31 03:43:22.832544',NULL,1,5,NULL);
CREATE TABLE counters (
	name TEXT NOT NULL, 
	label TEXT NOT NULL, 
	value DOUBLE NOT NULL, 
	CONSTRAINT pk_counters PRIMARY KEY (name, label)
);
INSERT INTO "counters" VALUES('compile_seconds','0.003',1.0);
INSERT INTO "counters" VALUES('compile_seconds','0.01',3.0);
INSERT INTO "counters" VALUES('compile_seconds','sum',1.6186396999999998203e-02);
INSERT INTO "counters" VALUES('finished_chunks','',5.0);
INSERT INTO "counters" VALUES('outcomes','ok',4.0);
INSERT INTO "counters" VALUES('phase_live_blocks','adce',1176.0);
INSERT INTO "counters" VALUES('phase_live_blocks','allocate',271.0);
INSERT INTO "counters" VALUES('phase_live_blocks','copy-prop-arrays',1110.0);
INSERT INTO "counters" VALUES('phase_live_blocks','dead-branches',1105.0);
INSERT INTO "counters" VALUES('phase_live_blocks','dead-functions',1007.0);
INSERT INTO "counters" VALUES('phase_live_blocks','fold',1098.0);
INSERT INTO "counters" VALUES('phase_live_blocks','fold-subgroups',1117.0);
INSERT INTO "counters" VALUES('phase_live_blocks','free',189.0);
INSERT INTO "counters" VALUES('phase_live_blocks','if-convert',1211.0);
INSERT INTO "counters" VALUES('phase_live_blocks','inline',1014.0);
INSERT INTO "counters" VALUES('phase_live_blocks','local-single-block',1028.0);
INSERT INTO "counters" VALUES('phase_live_blocks','local-single-store',1035.0);
INSERT INTO "counters" VALUES('phase_live_blocks','loop-fusion',1197.0);
INSERT INTO "counters" VALUES('phase_live_blocks','loop-peel',1204.0);
INSERT INTO "counters" VALUES('phase_live_blocks','loop-unroll',1190.0);
INSERT INTO "counters" VALUES('phase_live_blocks','merge-blocks',1183.0);
INSERT INTO "counters" VALUES('phase_live_blocks','private-to-local',1021.0);
INSERT INTO "counters" VALUES('phase_live_blocks','read',1403.0);
INSERT INTO "counters" VALUES('phase_live_blocks','select',1393.0);
INSERT INTO "counters" VALUES('phase_live_blocks','sroa',1045.0);
INSERT INTO "counters" VALUES('phase_live_blocks','ssa',1261.0);
INSERT INTO "counters" VALUES('phase_live_blocks','validate',1195.0);
INSERT INTO "counters" VALUES('phase_live_blocks','value-numbering',1162.0);
INSERT INTO "counters" VALUES('phase_live_blocks','vector-dce',1169.0);
INSERT INTO "counters" VALUES('phase_live_blocks','write',1442.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','adce',3.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','allocate',3.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','copy-prop-arrays',3.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','dead-branches',3.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','dead-functions',3.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','fold',3.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','fold-subgroups',3.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','free',3.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','if-convert',3.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','inline',3.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','local-single-block',3.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','local-single-store',3.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','loop-fusion',3.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','loop-peel',3.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','loop-unroll',3.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','merge-blocks',3.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','private-to-local',3.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','read',4.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','select',4.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','sroa',3.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','ssa',4.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','validate',4.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','value-numbering',3.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','vector-dce',3.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','write',4.0);
INSERT INTO "counters" VALUES('phase_seconds','adce',0.0003365);
INSERT INTO "counters" VALUES('phase_seconds','allocate',0.002844557);
INSERT INTO "counters" VALUES('phase_seconds','copy-prop-arrays',7.7755e-05);
INSERT INTO "counters" VALUES('phase_seconds','dead-branches',5.20680000000000036027e-05);
INSERT INTO "counters" VALUES('phase_seconds','dead-functions',9.1121e-05);
INSERT INTO "counters" VALUES('phase_seconds','fold',4.50262999999999954502e-04);
INSERT INTO "counters" VALUES('phase_seconds','fold-subgroups',4.8501e-05);
INSERT INTO "counters" VALUES('phase_seconds','free',0.000181048);
INSERT INTO "counters" VALUES('phase_seconds','if-convert',6.2408e-05);
INSERT INTO "counters" VALUES('phase_seconds','inline',4.3462e-05);
INSERT INTO "counters" VALUES('phase_seconds','lint',3.77567999999994796667e-04);
INSERT INTO "counters" VALUES('phase_seconds','local-single-block',4.4021e-05);
INSERT INTO "counters" VALUES('phase_seconds','local-single-store',5.16670000000000052397e-05);
INSERT INTO "counters" VALUES('phase_seconds','loop-fusion',6.0725e-05);
INSERT INTO "counters" VALUES('phase_seconds','loop-peel',4.21379999999999953382e-05);
INSERT INTO "counters" VALUES('phase_seconds','loop-unroll',7.91370000000000115882e-05);
INSERT INTO "counters" VALUES('phase_seconds','merge-blocks',4.279e-05);
INSERT INTO "counters" VALUES('phase_seconds','private-to-local',5.5504e-05);
INSERT INTO "counters" VALUES('phase_seconds','read',0.001875951);
INSERT INTO "counters" VALUES('phase_seconds','select',0.005859477);
INSERT INTO "counters" VALUES('phase_seconds','sroa',4.4303e-05);
INSERT INTO "counters" VALUES('phase_seconds','ssa',7.2347e-05);
INSERT INTO "counters" VALUES('phase_seconds','validate',0.002855835);
INSERT INTO "counters" VALUES('phase_seconds','value-numbering',0.00025665);
INSERT INTO "counters" VALUES('phase_seconds','vector-dce',6.0002e-05);
INSERT INTO "counters" VALUES('phase_seconds','write',0.000575256);
INSERT INTO "counters" VALUES('phase_seconds_count','adce',3.0);
INSERT INTO "counters" VALUES('phase_seconds_count','allocate',4.0);
INSERT INTO "counters" VALUES('phase_seconds_count','copy-prop-arrays',3.0);
INSERT INTO "counters" VALUES('phase_seconds_count','dead-branches',3.0);
INSERT INTO "counters" VALUES('phase_seconds_count','dead-functions',3.0);
INSERT INTO "counters" VALUES('phase_seconds_count','fold',3.0);
INSERT INTO "counters" VALUES('phase_seconds_count','fold-subgroups',3.0);
INSERT INTO "counters" VALUES('phase_seconds_count','free',4.0);
INSERT INTO "counters" VALUES('phase_seconds_count','if-convert',3.0);
INSERT INTO "counters" VALUES('phase_seconds_count','inline',3.0);
INSERT INTO "counters" VALUES('phase_seconds_count','lint',4.0);
INSERT INTO "counters" VALUES('phase_seconds_count','local-single-block',3.0);
INSERT INTO "counters" VALUES('phase_seconds_count','local-single-store',3.0);
INSERT INTO "counters" VALUES('phase_seconds_count','loop-fusion',3.0);
INSERT INTO "counters" VALUES('phase_seconds_count','loop-peel',3.0);
INSERT INTO "counters" VALUES('phase_seconds_count','loop-unroll',3.0);
INSERT INTO "counters" VALUES('phase_seconds_count','merge-blocks',3.0);
INSERT INTO "counters" VALUES('phase_seconds_count','private-to-local',3.0);
INSERT INTO "counters" VALUES('phase_seconds_count','read',4.0);
INSERT INTO "counters" VALUES('phase_seconds_count','select',4.0);
INSERT INTO "counters" VALUES('phase_seconds_count','sroa',3.0);
INSERT INTO "counters" VALUES('phase_seconds_count','ssa',4.0);
INSERT INTO "counters" VALUES('phase_seconds_count','validate',4.0);
INSERT INTO "counters" VALUES('phase_seconds_count','value-numbering',3.0);
INSERT INTO "counters" VALUES('phase_seconds_count','vector-dce',3.0);
INSERT INTO "counters" VALUES('phase_seconds_count','write',4.0);
INSERT INTO "counters" VALUES('resident_bytes','67108864.0',4.0);
INSERT INTO "counters" VALUES('resident_bytes','sum',140234752.0);
INSERT INTO "counters" VALUES('outcomes','invalid',1.0);
INSERT INTO "counters" VALUES('phase_seconds','verify',0.012268966);
INSERT INTO "counters" VALUES('phase_seconds_count','verify',1.0);
CREATE TABLE driver_results (
	"key" VARCHAR(64) NOT NULL, 
	provider TEXT NOT NULL, 
	version TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	error TEXT, 
	repeatable BOOLEAN DEFAULT 1 NOT NULL, 
	shaders JSON NOT NULL, 
	higher_is_better JSON NOT NULL, 
	seconds DOUBLE, 
	peak_bytes BIGINT, 
	listing_digest VARCHAR(64), 
	PRIMARY KEY ("key"), 
	FOREIGN KEY(listing_digest) REFERENCES blobs (digest)
);
INSERT INTO "driver_results" VALUES('581044b237ba34508a3559021f8138c13f69d0b0955f81805b8d99ee134a08a1','model','4ef0e17be800981844174d40b947d07087c1fe00bc7ca7dea50efe36be7b8b8a','2026-12-31 03:43:00.519296',NULL,1,'[{"module": 0, "stage": "compute", "name": "main", "values": {"sgprs": 6, "vgprs": 5, "spilled_sgprs": 0, "spilled_vgprs": 0, "scratch_bytes": 0, "lds_bytes": 0, "occupancy": 10, "instructions": 18, "valu": 6, "salu": 1, "smem": 1, "vmem": 10, "lds": 0, "branch": 0, "loops": 0, "uniform_branches": 0, "divergent_branches": 0, "cycles": 675}, "error": null, "unknown_instructions": []}]','["occupancy"]',0.002765346,NULL,NULL);
INSERT INTO "driver_results" VALUES('f6da89c7846f88fd30a512bc3ac2c3aadb8f26800922be692e9719ac774f65e4','model','4ef0e17be800981844174d40b947d07087c1fe00bc7ca7dea50efe36be7b8b8a','2026-12-31 03:43:00.519345',NULL,1,'[{"module": 0, "stage": "compute", "name": "main", "values": {"sgprs": 6, "vgprs": 3, "spilled_sgprs": 0, "spilled_vgprs": 0, "scratch_bytes": 0, "lds_bytes": 0, "occupancy": 10, "instructions": 9, "valu": 3, "salu": 1, "smem": 1, "vmem": 4, "lds": 0, "branch": 0, "loops": 0, "uniform_branches": 0, "divergent_branches": 0, "cycles": 663}, "error": null, "unknown_instructions": []}]','["occupancy"]',0.001632866,NULL,NULL);
INSERT INTO "driver_results" VALUES('0e21ce1d66e1d6079ded73db477a5230e3eaf6840245ee08fd9d33bd63b5a69a','radv','Mesa 22.3.6','2026-12-31 03:43:01.436678',NULL,1,'[{"module": 0, "stage": "compute", "name": "main", "values": {"sgprs": 128, "vgprs": 8, "spilled_sgprs": 0, "spilled_vgprs": 0, "code_bytes": 76, "lds_bytes": 0, "scratch_bytes": 0, "occupancy": 16, "instructions": 14, "copies": 3, "branch": 0, "cycles": 684, "inverse_throughput": 2736, "vmem_clause": 2, "smem_clause": 1, "presched_sgprs": 5, "presched_vgprs": 3}, "error": null, "unknown_instructions": []}]','["occupancy"]',1.55450999999917627292e-04,97218560,NULL);
INSERT INTO "driver_results" VALUES('47338708816dfc6575d440fcbdf6ed626c82d408f226b9404a4ee5f9aba09262','radv','Mesa 22.3.6','2026-12-31 03:43:01.436644',NULL,1,'[{"module": 0, "stage": "compute", "name": "main", "values": {"sgprs": 128, "vgprs": 8, "spilled_sgprs": 0, "spilled_vgprs": 0, "code_bytes": 148, "lds_bytes": 0, "scratch_bytes": 0, "occupancy": 16, "instructions": 26, "copies": 6, "branch": 0, "cycles": 695, "inverse_throughput": 2780, "vmem_clause": 8, "smem_clause": 1, "presched_sgprs": 5, "presched_vgprs": 5}, "error": null, "unknown_instructions": []}]','["occupancy"]',2.05383999999919630852e-04,97218560,NULL);
INSERT INTO "driver_results" VALUES('a1e7a370e9ccc77535ec34e4d37c61d7fdcb15b16920d0133140c292a3437623','model','4ef0e17be800981844174d40b947d07087c1fe00bc7ca7dea50efe36be7b8b8a','2026-12-31 03:43:06.225776',NULL,1,'[{"module": 0, "stage": "compute", "name": "main", "values": {"sgprs": 6, "vgprs": 41, "spilled_sgprs": 0, "spilled_vgprs": 0, "scratch_bytes": 0, "lds_bytes": 0, "occupancy": 5, "instructions": 155, "valu": 42, "salu": 30, "smem": 1, "vmem": 82, "lds": 0, "branch": 0, "loops": 0, "uniform_branches": 0, "divergent_branches": 0, "cycles": 983}, "error": null, "unknown_instructions": []}]','["occupancy"]',0.005788174,NULL,NULL);
INSERT INTO "driver_results" VALUES('1ef7fd91ca669391a4b79b93b6cd0dc61d09fa95422df2a9fdd10c8a4f5af322','radv','Mesa 22.3.6','2026-12-31 03:43:06.275230',NULL,1,'[{"module": 0, "stage": "compute", "name": "main", "values": {"sgprs": 128, "vgprs": 48, "spilled_sgprs": 0, "spilled_vgprs": 0, "code_bytes": 1012, "lds_bytes": 0, "scratch_bytes": 0, "occupancy": 10, "instructions": 170, "copies": 42, "branch": 0, "cycles": 875, "inverse_throughput": 5600, "vmem_clause": 80, "smem_clause": 1, "presched_sgprs": 5, "presched_vgprs": 41}, "error": null, "unknown_instructions": []}]','["occupancy"]',1.00357900000003219531e-03,97107968,NULL);
INSERT INTO "driver_results" VALUES('b715da83c6cc7c364f83273155ef97943a5c4116a5607e0118f7a379e603a67b','radv','Mesa 22.3.6','2026-12-31 03:43:13.309597',NULL,1,'[{"module": 0, "stage": "compute", "name": "main", "values": {"sgprs": 128, "vgprs": 8, "spilled_sgprs": 0, "spilled_vgprs": 0, "code_bytes": 52, "lds_bytes": 0, "scratch_bytes": 0, "occupancy": 16, "instructions": 9, "copies": 1, "branch": 0, "cycles": 686, "inverse_throughput": 43, "vmem_clause": 2, "smem_clause": 1, "presched_sgprs": 5, "presched_vgprs": 3}, "error": null, "unknown_instructions": []}]','["occupancy"]',2.00956000000029888497e-04,97079296,NULL);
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
	cycles BIGINT, required_subgroup_size INTEGER, unknown_instructions JSON, 
	CONSTRAINT pk_entry_points PRIMARY KEY (result_key, position), 
	CONSTRAINT fk_entry_points_result_key FOREIGN KEY(result_key) REFERENCES results ("key") ON DELETE CASCADE
);
INSERT INTO "entry_points" VALUES('23eed385e5128d434f9f9cbe2c976cf66f74e672d0e3535051043eccdfcd1455',0,'main','compute',NULL,NULL,NULL,NULL,NULL,6,5,0,0,0,0,16,18,6,1,1,10,0,0,0,0,0,651,NULL,NULL);
INSERT INTO "entry_points" VALUES('61c71933921a1fd3d3eb4f0dd5bb7468f3665c5cabd0713a4f2a5051b0551408',0,'main','compute',NULL,NULL,NULL,NULL,NULL,6,3,0,0,0,0,16,9,3,1,1,4,0,0,0,0,0,648,NULL,NULL);
INSERT INTO "entry_points" VALUES('7f2291783a513f61f8846038280f72341508a998c2d533cac1894342421cfbc5',0,'main','compute',NULL,NULL,NULL,NULL,NULL,6,41,0,0,0,0,16,155,42,30,1,82,0,0,0,0,0,728,NULL,NULL);
INSERT INTO "entry_points" VALUES('8ff3b101744f71e44b2c663eb4d5e7553552b3fc2cd5db943ce10d4aada7d210',0,'main','compute',NULL,'verified','',1.0,NULL,6,3,0,0,0,0,10,6,2,1,1,2,0,0,0,0,0,659,NULL,NULL);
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
CREATE TABLE gate_marks (
	comparison_id INTEGER NOT NULL, 
	outcome TEXT NOT NULL, 
	headline TEXT NOT NULL, 
	acceptance_changes INTEGER NOT NULL, 
	CONSTRAINT pk_gate_marks PRIMARY KEY (comparison_id), 
	CONSTRAINT fk_gate_marks_comparison_id FOREIGN KEY(comparison_id) REFERENCES comparisons (id) ON DELETE CASCADE
);
CREATE TABLE job_figures (
	run_id INTEGER NOT NULL, 
	job_id INTEGER NOT NULL, 
	gpu TEXT NOT NULL, 
	pipeline TEXT NOT NULL, 
	module INTEGER NOT NULL, 
	chunk_number INTEGER, 
	driver_key VARCHAR(64), 
	cached BOOLEAN NOT NULL, 
	PRIMARY KEY (run_id, job_id, gpu, pipeline, module), 
	FOREIGN KEY(run_id, job_id) REFERENCES jobs (run_id, id) ON DELETE CASCADE, 
	FOREIGN KEY(driver_key) REFERENCES driver_results ("key")
);
INSERT INTO "job_figures" VALUES(2,1,'navi21','',0,1,'47338708816dfc6575d440fcbdf6ed626c82d408f226b9404a4ee5f9aba09262',0);
INSERT INTO "job_figures" VALUES(2,2,'navi21','',0,1,'0e21ce1d66e1d6079ded73db477a5230e3eaf6840245ee08fd9d33bd63b5a69a',0);
INSERT INTO "job_figures" VALUES(2,1,'model:gfx9','',0,2,'581044b237ba34508a3559021f8138c13f69d0b0955f81805b8d99ee134a08a1',0);
INSERT INTO "job_figures" VALUES(2,2,'model:gfx9','',0,2,'f6da89c7846f88fd30a512bc3ac2c3aadb8f26800922be692e9719ac774f65e4',0);
INSERT INTO "job_figures" VALUES(3,1,'navi21','',0,2,'1ef7fd91ca669391a4b79b93b6cd0dc61d09fa95422df2a9fdd10c8a4f5af322',0);
INSERT INTO "job_figures" VALUES(3,2,'navi21','',0,NULL,'0e21ce1d66e1d6079ded73db477a5230e3eaf6840245ee08fd9d33bd63b5a69a',1);
INSERT INTO "job_figures" VALUES(3,1,'model:gfx9','',0,3,'a1e7a370e9ccc77535ec34e4d37c61d7fdcb15b16920d0133140c292a3437623',0);
INSERT INTO "job_figures" VALUES(3,2,'model:gfx9','',0,NULL,'f6da89c7846f88fd30a512bc3ac2c3aadb8f26800922be692e9719ac774f65e4',1);
INSERT INTO "job_figures" VALUES(4,2,'navi21','',0,2,'b715da83c6cc7c364f83273155ef97943a5c4116a5607e0118f7a379e603a67b',0);
INSERT INTO "job_figures" VALUES(5,1,'navi21','',0,NULL,'47338708816dfc6575d440fcbdf6ed626c82d408f226b9404a4ee5f9aba09262',1);
INSERT INTO "job_figures" VALUES(5,2,'navi21','',0,NULL,'0e21ce1d66e1d6079ded73db477a5230e3eaf6840245ee08fd9d33bd63b5a69a',1);
INSERT INTO "job_figures" VALUES(5,1,'model:gfx9','',0,NULL,'581044b237ba34508a3559021f8138c13f69d0b0955f81805b8d99ee134a08a1',1);
INSERT INTO "job_figures" VALUES(5,2,'model:gfx9','',0,NULL,'f6da89c7846f88fd30a512bc3ac2c3aadb8f26800922be692e9719ac774f65e4',1);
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
INSERT INTO "job_sources" VALUES(4,1,1,'{}','bf55c48022a50778a68d65d608b5ddc3fe83f4df19f570056c417286efe265f9','glslang 16.6.0 (da95a5c0)',1);
INSERT INTO "job_sources" VALUES(4,2,2,'{}','d2719de06b1ac23e9fb1e71ae4a2ea48aae0e4ea33db3599d587a2643758e9e2','glslang 16.6.0 (da95a5c0)',1);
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
	result_key VARCHAR(64), pipeline_constants TEXT, passes TEXT, 
	CONSTRAINT pk_jobs PRIMARY KEY (run_id, id), 
	CONSTRAINT uq_jobs_run_id_name_target UNIQUE (run_id, name, target), 
	CONSTRAINT fk_jobs_run_id FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE, 
	CONSTRAINT fk_jobs_input_digest FOREIGN KEY(input_digest) REFERENCES blobs (digest), 
	CONSTRAINT fk_jobs_result_key FOREIGN KEY(result_key) REFERENCES results ("key")
);
INSERT INTO "jobs" VALUES(1,1,'a.spv','a.spv','218772764c53083ae1d3f857db973501bb570c89e41f553336e5634e16764427',636,'spv',NULL,NULL,1,'ok',0,'23eed385e5128d434f9f9cbe2c976cf66f74e672d0e3535051043eccdfcd1455',NULL,NULL);
INSERT INTO "jobs" VALUES(1,2,'b.spv','b.spv','42141b44bdb81f612d689e954bdeb618d0a38276f61a073690e363a78c020410',468,'spv',NULL,NULL,1,'ok',0,'61c71933921a1fd3d3eb4f0dd5bb7468f3665c5cabd0713a4f2a5051b0551408',NULL,NULL);
INSERT INTO "jobs" VALUES(2,1,'a.spv','a.spv','218772764c53083ae1d3f857db973501bb570c89e41f553336e5634e16764427',636,'spv',NULL,NULL,NULL,'ok',1,'23eed385e5128d434f9f9cbe2c976cf66f74e672d0e3535051043eccdfcd1455',NULL,NULL);
INSERT INTO "jobs" VALUES(2,2,'b.spv','b.spv','42141b44bdb81f612d689e954bdeb618d0a38276f61a073690e363a78c020410',468,'spv',NULL,NULL,NULL,'ok',1,'61c71933921a1fd3d3eb4f0dd5bb7468f3665c5cabd0713a4f2a5051b0551408',NULL,NULL);
INSERT INTO "jobs" VALUES(3,1,'a.spv','a.spv','939f47270cb1882889690893597f86eff4836297c77c069a8afde7c43e6f89ef',2652,'spv',NULL,NULL,1,'ok',0,'7f2291783a513f61f8846038280f72341508a998c2d533cac1894342421cfbc5',NULL,NULL);
INSERT INTO "jobs" VALUES(3,2,'b.spv','b.spv','42141b44bdb81f612d689e954bdeb618d0a38276f61a073690e363a78c020410',468,'spv',NULL,NULL,NULL,'ok',1,'61c71933921a1fd3d3eb4f0dd5bb7468f3665c5cabd0713a4f2a5051b0551408',NULL,NULL);
INSERT INTO "jobs" VALUES(4,1,'bad.frag','bad.frag.spv',NULL,NULL,NULL,NULL,'gfx9',NULL,'failed',0,'bf55c48022a50778a68d65d608b5ddc3fe83f4df19f570056c417286efe265f9',NULL,NULL);
INSERT INTO "jobs" VALUES(4,2,'mean.comp@quick','mean.comp@quick.spv','feba4f3e90356af2fecd38e872b130a56cf502b89c7de5415a467c9419ede58a',832,'spv','vulkan1.0','gfx9',1,'ok',0,'8ff3b101744f71e44b2c663eb4d5e7553552b3fc2cd5db943ce10d4aada7d210','{"N": 3}','["ssa"]');
INSERT INTO "jobs" VALUES(5,1,'a.spv','a.spv','218772764c53083ae1d3f857db973501bb570c89e41f553336e5634e16764427',636,'spv',NULL,NULL,1,'ok',0,'23eed385e5128d434f9f9cbe2c976cf66f74e672d0e3535051043eccdfcd1455',NULL,NULL);
INSERT INTO "jobs" VALUES(5,2,'b.spv','b.spv','42141b44bdb81f612d689e954bdeb618d0a38276f61a073690e363a78c020410',468,'spv',NULL,NULL,1,'ok',0,'61c71933921a1fd3d3eb4f0dd5bb7468f3665c5cabd0713a4f2a5051b0551408',NULL,NULL);
CREATE TABLE module_holds (
	digest VARCHAR(64) NOT NULL, 
	holder VARCHAR(64) NOT NULL, 
	held_at DATETIME NOT NULL, 
	CONSTRAINT pk_module_holds PRIMARY KEY (digest, holder), 
	CONSTRAINT fk_module_holds_digest FOREIGN KEY(digest) REFERENCES blobs (digest) ON DELETE CASCADE
);
INSERT INTO "module_holds" VALUES('218772764c53083ae1d3f857db973501bb570c89e41f553336e5634e16764427','','2026-12-31 03:42:57.232891');
INSERT INTO "module_holds" VALUES('42141b44bdb81f612d689e954bdeb618d0a38276f61a073690e363a78c020410','','2026-12-31 03:42:57.232891');
INSERT INTO "module_holds" VALUES('939f47270cb1882889690893597f86eff4836297c77c069a8afde7c43e6f89ef','','2026-12-31 03:43:05.035754');
INSERT INTO "module_holds" VALUES('47223c6dfe885f777f81da5f5abe58445ee2055aecb54a4393e7124d59046055','','2026-12-31 03:43:10.388603');
INSERT INTO "module_holds" VALUES('7175dfe72ea3a5552f806ee67fe9ccaa61d1ee82ec1eff072b12e80e93d659aa','','2026-12-31 03:43:10.388603');
CREATE TABLE phase_lists (
	digest VARCHAR(64) NOT NULL, 
	names JSON NOT NULL, 
	CONSTRAINT pk_phase_lists PRIMARY KEY (digest)
);
INSERT INTO "phase_lists" VALUES('32dbc8b3855c843f4b2769988a6413dc3b6d5337357b9c73a7e95ad92c25253f','["read", "validate", "dead-functions", "inline", "private-to-local", "local-single-block", "local-single-store", "sroa", "ssa", "fold", "dead-branches", "copy-prop-arrays", "fold-subgroups", "value-numbering", "vector-dce", "adce", "merge-blocks", "loop-unroll", "loop-fusion", "loop-peel", "if-convert", "write", "free", "select", "allocate"]');
INSERT INTO "phase_lists" VALUES('46e8bf80dc1bb1ebb813333e660908956fca9080f88de7cde94cbacc156fe2ca','["front-end"]');
INSERT INTO "phase_lists" VALUES('a841c73dc1ebe4a9774c79ec644ad38cb8751d9d2c8d5fe100270bb3d3fe90d6','["read", "validate", "ssa", "write", "free", "select", "allocate"]');
CREATE TABLE pipelines (
	run_id INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	first_job_id INTEGER NOT NULL, 
	digest VARCHAR(64) NOT NULL, 
	modules JSON NOT NULL, 
	PRIMARY KEY (run_id, name), 
	FOREIGN KEY(run_id, first_job_id) REFERENCES jobs (run_id, id) ON DELETE CASCADE, 
	FOREIGN KEY(digest) REFERENCES blobs (digest)
);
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
	source_line BIGINT, "offset" BIGINT, 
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
	lint_seconds DOUBLE, outside_files TEXT, pipeline_constants TEXT, warnings JSON, source_env TEXT, lines BLOB, 
	CONSTRAINT pk_results PRIMARY KEY ("key"), 
	CONSTRAINT fk_results_build FOREIGN KEY(build) REFERENCES toolchains (build), 
	CONSTRAINT fk_results_output_digest FOREIGN KEY(output_digest) REFERENCES blobs (digest), 
	CONSTRAINT fk_results_phase_list FOREIGN KEY(phase_list) REFERENCES phase_lists (digest)
);
INSERT INTO "results" VALUES('23eed385e5128d434f9f9cbe2c976cf66f74e672d0e3535051043eccdfcd1455','4ef0e17be800981844174d40b947d07087c1fe00bc7ca7dea50efe36be7b8b8a','host:1','2026-12-31 03:42:57.345456',NULL,'218772764c53083ae1d3f857db973501bb570c89e41f553336e5634e16764427',636,'gfx10-wave32',0.003660021,NULL,35123200,'32dbc8b3855c843f4b2769988a6413dc3b6d5337357b9c73a7e95ad92c25253f','[0.000413203, 0.000624399, 3.1479e-05, 1.4797e-05, 1.9247e-05, 1.5368e-05, 1.8315e-05, 1.5579e-05, 1.4828e-05, 0.000180328, 1.8835e-05, 2.7331e-05, 1.7032e-05, 8.8245e-05, 1.8324e-05, 8.3787e-05, 1.4147e-05, 2.6879e-05, 2.2302e-05, 1.4227e-05, 2.0889e-05, 0.000124443, 3.736e-05, 0.001194205, 0.000598431]','[0, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 0, 11]','[14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 0, 11, 11]','[187, 159, 164, 166, 168, 170, 172, 175, 177, 192, 194, 195, 197, 211, 213, 215, 217, 219, 221, 223, 225, 229, 56, 225, 91]',NULL,0,0,NULL,NULL,8.41179999999663863263e-05,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "results" VALUES('61c71933921a1fd3d3eb4f0dd5bb7468f3665c5cabd0713a4f2a5051b0551408','4ef0e17be800981844174d40b947d07087c1fe00bc7ca7dea50efe36be7b8b8a','host:1','2026-12-31 03:42:57.345456',NULL,'42141b44bdb81f612d689e954bdeb618d0a38276f61a073690e363a78c020410',468,'gfx10-wave32',0.002329881,NULL,35123200,'32dbc8b3855c843f4b2769988a6413dc3b6d5337357b9c73a7e95ad92c25253f','[0.000248896, 0.000418192, 2.623e-05, 1.3696e-05, 1.6881e-05, 1.3485e-05, 1.614e-05, 1.3215e-05, 1.4027e-05, 0.000101689, 1.7183e-05, 2.4967e-05, 1.5709e-05, 5.7418e-05, 1.7543e-05, 6.5191e-05, 1.3706e-05, 2.5097e-05, 1.596e-05, 1.3725e-05, 2.0349e-05, 9.8554e-05, 3.1599e-05, 0.000700301, 0.000325059]','[0, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 0, 5]','[8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 0, 5, 5]','[144, 119, 124, 126, 128, 130, 132, 135, 137, 152, 154, 156, 158, 173, 175, 177, 179, 181, 183, 185, 187, 192, 55, 141, 68]',NULL,0,0,NULL,NULL,5.89900000000920243792e-05,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "results" VALUES('7f2291783a513f61f8846038280f72341508a998c2d533cac1894342421cfbc5','4ef0e17be800981844174d40b947d07087c1fe00bc7ca7dea50efe36be7b8b8a','host:1','2026-12-31 03:43:05.213062',NULL,'939f47270cb1882889690893597f86eff4836297c77c069a8afde7c43e6f89ef',2652,'gfx10-wave32',0.006645979,NULL,34996224,'32dbc8b3855c843f4b2769988a6413dc3b6d5337357b9c73a7e95ad92c25253f','[0.000773177, 0.001161785, 3.3412e-05, 1.4969e-05, 1.9376e-05, 1.5168e-05, 1.7212e-05, 1.5509e-05, 1.4076e-05, 0.000168246, 1.605e-05, 2.5457e-05, 1.576e-05, 0.000110987, 2.4135e-05, 0.000187522, 1.4937e-05, 2.7161e-05, 2.2463e-05, 1.4186e-05, 2.117e-05, 0.000222296, 7.2836e-05, 0.002228441, 0.001403427]','[0, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 0, 83]','[86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 0, 83, 83]','[806, 713, 719, 722, 725, 728, 731, 735, 738, 754, 757, 759, 762, 778, 781, 784, 787, 790, 793, 796, 799, 808, 78, 965, 112]',NULL,0,0,NULL,NULL,1.37637999999995486177e-04,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "results" VALUES('ade78f2774360bd2c0a48e5ae9580dfd4abeb75179c9c92558e06f866b9e2dab',NULL,'host:1','2026-12-31 03:43:12.152923','{"kind": "invalid", "message": "bad.frag:2: ''x'' : undeclared identifier", "phase": "front-end", "diagnostics": [{"code": "front-end", "message": "''x'' : undeclared identifier", "vuid": null, "offset": null, "instruction": null, "source_file": "bad.frag", "source_line": 2}]}',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "results" VALUES('bf55c48022a50778a68d65d608b5ddc3fe83f4df19f570056c417286efe265f9',NULL,'host:1','2026-12-31 03:43:12.152923','{"kind": "invalid", "message": "bad.frag:2: ''x'' : undeclared identifier", "phase": "front-end", "diagnostics": [{"code": "front-end", "message": "''x'' : undeclared identifier", "vuid": null, "offset": null, "instruction": null, "source_file": "bad.frag", "source_line": 2}]}',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "results" VALUES('d2719de06b1ac23e9fb1e71ae4a2ea48aae0e4ea33db3599d587a2643758e9e2',NULL,'host:1','2026-12-31 03:43:12.256763',NULL,'feba4f3e90356af2fecd38e872b130a56cf502b89c7de5415a467c9419ede58a',832,NULL,0.109806,NULL,NULL,'46e8bf80dc1bb1ebb813333e660908956fca9080f88de7cde94cbacc156fe2ca','[0.109806]',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'[{"code": "front-end", "message": "''#extension'' : extension not supported: GL_made_up", "vuid": null, "offset": null, "instruction": null, "source_file": "mean.comp", "source_line": 2}]','vulkan1.0',X'78018B3632B0D0313437D48956CA4D4DCCD34BCECF2D50D251528AD58906891A9A5BE81819980379063A063A8640DA4CC74CC720361600959B0DE1');
INSERT INTO "results" VALUES('f3764da0e094f339979aa3c74e7cd09c0bb8a6fe02a8f17b479182b621743683',NULL,'host:1','2026-12-31 03:43:12.256763',NULL,'feba4f3e90356af2fecd38e872b130a56cf502b89c7de5415a467c9419ede58a',832,NULL,0.109806,NULL,NULL,'46e8bf80dc1bb1ebb813333e660908956fca9080f88de7cde94cbacc156fe2ca','[0.109806]',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'[{"code": "front-end", "message": "''#extension'' : extension not supported: GL_made_up", "vuid": null, "offset": null, "instruction": null, "source_file": "mean.comp", "source_line": 2}]','vulkan1.0',X'78018B3632B0D0313437D48956CA4D4DCCD34BCECF2D50D251528AD58906891A9A5BE81819980379063A063A8640DA4CC74CC720361600959B0DE1');
INSERT INTO "results" VALUES('8ff3b101744f71e44b2c663eb4d5e7553552b3fc2cd5db943ce10d4aada7d210','4ef0e17be800981844174d40b947d07087c1fe00bc7ca7dea50efe36be7b8b8a','host:1','2026-12-31 03:43:12.318064',NULL,'feba4f3e90356af2fecd38e872b130a56cf502b89c7de5415a467c9419ede58a',832,'gfx9',0.003550516,0.012268966,34992128,'a841c73dc1ebe4a9774c79ec644ad38cb8751d9d2c8d5fe100270bb3d3fe90d6','[0.000440675, 0.000651459, 2.9416e-05, 0.000129963, 3.9253e-05, 0.00173653, 0.00051764]','[0, 8, 8, 8, 8, 0, 5]','[8, 8, 8, 8, 0, 5, 5]','[266, 204, 209, 213, -8, 62, -29]',NULL,0,0,NULL,NULL,9.68219999999409e-05,NULL,'{"0": 3}',NULL,NULL,NULL);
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
	toolchain TEXT, idempotency_key TEXT, request_digest VARCHAR(64), pruned_at DATETIME, edits TEXT, baseline_branches JSON, compiler_build TEXT, error TEXT, gpus JSON, drivers JSON, driver_toolchain TEXT, listings BOOLEAN DEFAULT 0 NOT NULL, remeasures INTEGER, front_end_toolchain TEXT, 
	CONSTRAINT fk_runs_project_id FOREIGN KEY(project_id) REFERENCES projects (id), 
	CONSTRAINT fk_runs_toolchain FOREIGN KEY(toolchain) REFERENCES registered_toolchains ("key")
);
INSERT INTO "runs" VALUES(1,1,'c1',NULL,'[]','{}',NULL,0,0,0,'finished',2,2,0,2,0,'2026-12-31 03:42:57.289005','2026-12-31 03:42:57.363131','main','[]',NULL,NULL,NULL,NULL,NULL,NULL,'4ef0e17be800981844174d40b947d07087c1fe00bc7ca7dea50efe36be7b8b8a',NULL,'["model"]','{}',NULL,0,NULL,NULL);
INSERT INTO "runs" VALUES(2,1,'c2',NULL,'[]','{}',NULL,0,0,0,'finished',2,2,0,0,2,'2026-12-31 03:43:00.229624','2026-12-31 03:43:01.438086','main','["c1"]',NULL,NULL,NULL,NULL,NULL,NULL,'4ef0e17be800981844174d40b947d07087c1fe00bc7ca7dea50efe36be7b8b8a',NULL,'["navi21", "model:gfx9"]','{"navi21": "88f7475167db8597", "model:gfx9": "4ef0e17be800981844174d40b947d07087c1fe00bc7ca7dea50efe36be7b8b8a"}',NULL,0,NULL,NULL);
INSERT INTO "runs" VALUES(3,1,'c3',NULL,'[]','{}',NULL,0,0,0,'finished',2,2,0,1,1,'2026-12-31 03:43:05.119532','2026-12-31 03:43:06.276845','main','["c2", "c1"]',NULL,NULL,NULL,NULL,NULL,NULL,'4ef0e17be800981844174d40b947d07087c1fe00bc7ca7dea50efe36be7b8b8a',NULL,'["navi21", "model:gfx9"]','{"navi21": "88f7475167db8597", "model:gfx9": "4ef0e17be800981844174d40b947d07087c1fe00bc7ca7dea50efe36be7b8b8a"}',NULL,0,NULL,NULL);
INSERT INTO "runs" VALUES(4,2,'s1',NULL,'["gfx9"]','{}',NULL,1,0,0,'finished',2,1,1,2,0,'2026-12-31 03:43:10.542329','2026-12-31 03:43:13.314506',NULL,'[]',NULL,NULL,NULL,NULL,NULL,NULL,'4ef0e17be800981844174d40b947d07087c1fe00bc7ca7dea50efe36be7b8b8a',NULL,NULL,'{"navi21": "88f7475167db8597"}',NULL,0,NULL,NULL);
INSERT INTO "runs" VALUES(5,1,'c1',NULL,'[]','{}','[]',0,0,0,'finished',2,2,0,0,2,'2026-12-31 03:43:22.770732','2026-12-31 03:43:22.818056',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'4ef0e17be800981844174d40b947d07087c1fe00bc7ca7dea50efe36be7b8b8a',NULL,'["navi21", "model:gfx9"]','{"navi21": "88f7475167db8597", "model:gfx9": "4ef0e17be800981844174d40b947d07087c1fe00bc7ca7dea50efe36be7b8b8a"}',NULL,0,1,NULL);
CREATE TABLE source_blobs (
	run_id INTEGER NOT NULL, 
	job_id INTEGER NOT NULL, 
	digest VARCHAR(64) NOT NULL, 
	CONSTRAINT pk_source_blobs PRIMARY KEY (run_id, job_id, digest), 
	CONSTRAINT fk_source_blobs_digest FOREIGN KEY(digest) REFERENCES blobs (digest), 
	CONSTRAINT fk_source_blobs_run_id FOREIGN KEY(run_id, job_id) REFERENCES jobs (run_id, id) ON DELETE CASCADE
);
INSERT INTO "source_blobs" VALUES(4,2,'7175dfe72ea3a5552f806ee67fe9ccaa61d1ee82ec1eff072b12e80e93d659aa');
INSERT INTO "source_blobs" VALUES(4,1,'47223c6dfe885f777f81da5f5abe58445ee2055aecb54a4393e7124d59046055');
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
INSERT INTO "sources" VALUES(4,1,'bad.frag','47223c6dfe885f777f81da5f5abe58445ee2055aecb54a4393e7124d59046055','{"path": "bad.frag", "digest": "47223c6dfe885f777f81da5f5abe58445ee2055aecb54a4393e7124d59046055", "env": null, "language": "glsl", "stage": null, "entry_point": null, "includes": {}, "include_folders": [], "defines": {}, "constants": [], "front_end": null, "front_end_flags": [], "debug_info": false, "warnings_as_errors": false, "default_stage": null, "toolchain": null}',NULL);
INSERT INTO "sources" VALUES(4,2,'mean.comp@quick','7175dfe72ea3a5552f806ee67fe9ccaa61d1ee82ec1eff072b12e80e93d659aa','{"path": "mean.comp", "digest": "7175dfe72ea3a5552f806ee67fe9ccaa61d1ee82ec1eff072b12e80e93d659aa", "env": null, "language": "glsl", "stage": null, "entry_point": null, "includes": {}, "include_folders": [], "defines": {}, "constants": [], "front_end": null, "front_end_flags": [], "debug_info": false, "warnings_as_errors": false, "default_stage": null, "toolchain": null}',NULL);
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
CREATE TABLE toolchains (
	build TEXT NOT NULL, 
	version TEXT NOT NULL, 
	compiled BOOLEAN NOT NULL, 
	CONSTRAINT pk_toolchains PRIMARY KEY (build)
);
INSERT INTO "toolchains" VALUES('4ef0e17be800981844174d40b947d07087c1fe00bc7ca7dea50efe36be7b8b8a','0.1.0',0);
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
INSERT INTO "trends" VALUES(3,'',2,'7e240b4d35dcfa2e','["host"]','{"seconds:total": 0.00897586, "seconds:read": 0.001022073, "seconds:validate": 0.001579977, "seconds:dead-functions": 5.9642e-05, "seconds:inline": 2.8665e-05, "seconds:private-to-local": 3.6257e-05, "seconds:local-single-block": 2.8653e-05, "seconds:local-single-store": 3.3352e-05, "seconds:sroa": 2.8724e-05, "seconds:ssa": 2.8103e-05, "seconds:fold": 0.000269935, "seconds:dead-branches": 3.3233e-05, "seconds:copy-prop-arrays": 5.0424e-05, "seconds:fold-subgroups": 3.1469e-05, "seconds:value-numbering": 0.000168405, "seconds:vector-dce": 4.1678e-05, "seconds:adce": 0.000252713, "seconds:merge-blocks": 2.8643e-05, "seconds:loop-unroll": 5.2258e-05, "seconds:loop-fusion": 3.8423e-05, "seconds:loop-peel": 2.7911e-05, "seconds:if-convert": 4.1519e-05, "seconds:write": 0.00032085, "seconds:free": 0.000104435, "seconds:select": 0.002928742, "seconds:allocate": 0.001728486, "jobs": 2.0, "resident": 70119424.0, "allocated": 0.0, "entry_points": 2.0, "sgprs": 12.0, "vgprs": 44.0, "spilled_sgprs": 0.0, "spilled_vgprs": 0.0, "scratch_bytes": 0.0, "lds_bytes": 0.0, "occupancy": 32.0, "instructions": 164.0, "valu": 45.0, "salu": 31.0, "smem": 2.0, "vmem": 86.0, "lds": 0.0, "branch": 0.0, "loops": 0.0, "uniform_branches": 0.0, "divergent_branches": 0.0, "cycles": 1376.0}',35123200,'[]',X'D079B868D50E4637B6B55C96F1862425419673CE2D0CA787D4010000EBB0183B417E8239C840DB397F08DC37DFC76537AC9B8D37A23D623763648737FEB55D3782556B37DE41D538362490373970D137D2C683371CD470384E29933727B78838D2F265376687D237D7E185376D44663725B3AA37C7AECE382B8904386894373AAE6CAA390000803F00FC054C000000000000803F0000C04000004040000000000000000000000000000000000000804100001041000040400000803F0000803F000080400000000000000000000000000000000000000000000022445E8024CD77FCDD46EFF3E2EA562CE8A71DE7FECA7EFDC1DB5C0A000083C6D93B08AF4A3A0947983ADD230C385E237B37A589A237107A7E377D62903753198237F6276C37316B30391DA386377E8CD53758348437B1C1E8388575CA378EA14439ED997A37CED7E337ED6EBC3768006E373B96B1372118693988BF9838090B123B32F3B73A0000803F0080054C000000000000803F0000C04000002442000000000000000000000000000000000000804100001B43000028420000F0410000803F0000A442000000000000000000000000000000000000000000003644');
INSERT INTO "trends" VALUES(2,'',2,'7e240b4d35dcfa2e','["host"]','{"seconds:total": 0.005989902, "seconds:read": 0.000662099, "seconds:validate": 0.001042591, "seconds:dead-functions": 5.7709e-05, "seconds:inline": 2.8493e-05, "seconds:private-to-local": 3.6128e-05, "seconds:local-single-block": 2.8853e-05, "seconds:local-single-store": 3.4455e-05, "seconds:sroa": 2.8794e-05, "seconds:ssa": 2.8855e-05, "seconds:fold": 0.000282017, "seconds:dead-branches": 3.6018e-05, "seconds:copy-prop-arrays": 5.2298e-05, "seconds:fold-subgroups": 3.2741e-05, "seconds:value-numbering": 0.000145663, "seconds:vector-dce": 3.5867e-05, "seconds:adce": 0.000148978, "seconds:merge-blocks": 2.7853e-05, "seconds:loop-unroll": 5.1976e-05, "seconds:loop-fusion": 3.8262e-05, "seconds:loop-peel": 2.7952e-05, "seconds:if-convert": 4.1238e-05, "seconds:write": 0.000222997, "seconds:free": 6.8959e-05, "seconds:select": 0.001894506, "seconds:allocate": 0.00092349, "jobs": 2.0, "resident": 70246400.0, "allocated": 0.0, "entry_points": 2.0, "sgprs": 12.0, "vgprs": 8.0, "spilled_sgprs": 0.0, "spilled_vgprs": 0.0, "scratch_bytes": 0.0, "lds_bytes": 0.0, "occupancy": 32.0, "instructions": 27.0, "valu": 9.0, "salu": 2.0, "smem": 2.0, "vmem": 14.0, "lds": 0.0, "branch": 0.0, "loops": 0.0, "uniform_branches": 0.0, "divergent_branches": 0.0, "cycles": 1299.0}',35123200,'[]',X'D079B868D50E4637B6B55C96F1862425419673CE2D0CA787D4010000EBB0183B417E8239C840DB397F08DC37DFC76537AC9B8D37A23D623763648737FEB55D3782556B37DE41D538362490373970D137D2C683371CD470384E29933727B78838D2F265376687D237D7E185376D44663725B3AA37C7AECE382B8904386894373AAE6CAA390000803F00FC054C000000000000803F0000C04000004040000000000000000000000000000000000000804100001041000040400000803F0000803F000080400000000000000000000000000000000000000000000022445E8024CD77FCDD4621553C49CD31CF4AC42E2644C4BED4327C020000F6DC6F3B2BA3D839B5AE233A52080438A24078379E74A13787EA80372AA39937A6AF8237C6C578376E163D39DBFF9D37E044E537F1DF8E372C10B9387EB69937CEB6AF38E7586D37377AE1372E15BB3780B06E37C93AAF37EA7C0239FFB21C38DF869C3A06E01C3A0000803F00FC054C000000000000803F0000C0400000A0400000000000000000000000000000000000008041000090410000C0400000803F0000803F00002041000000000000000000000000000000000000000000C02244');
INSERT INTO "trends" VALUES(1,'',2,'7e240b4d35dcfa2e','["host"]','{"seconds:total": 0.005989902, "seconds:read": 0.000662099, "seconds:validate": 0.001042591, "seconds:dead-functions": 5.7709e-05, "seconds:inline": 2.8493e-05, "seconds:private-to-local": 3.6128e-05, "seconds:local-single-block": 2.8853e-05, "seconds:local-single-store": 3.4455e-05, "seconds:sroa": 2.8794e-05, "seconds:ssa": 2.8855e-05, "seconds:fold": 0.000282017, "seconds:dead-branches": 3.6018e-05, "seconds:copy-prop-arrays": 5.2298e-05, "seconds:fold-subgroups": 3.2741e-05, "seconds:value-numbering": 0.000145663, "seconds:vector-dce": 3.5867e-05, "seconds:adce": 0.000148978, "seconds:merge-blocks": 2.7853e-05, "seconds:loop-unroll": 5.1976e-05, "seconds:loop-fusion": 3.8262e-05, "seconds:loop-peel": 2.7952e-05, "seconds:if-convert": 4.1238e-05, "seconds:write": 0.000222997, "seconds:free": 6.8959e-05, "seconds:select": 0.001894506, "seconds:allocate": 0.00092349, "jobs": 2.0, "resident": 70246400.0, "allocated": 0.0, "entry_points": 2.0, "sgprs": 12.0, "vgprs": 8.0, "spilled_sgprs": 0.0, "spilled_vgprs": 0.0, "scratch_bytes": 0.0, "lds_bytes": 0.0, "occupancy": 32.0, "instructions": 27.0, "valu": 9.0, "salu": 2.0, "smem": 2.0, "vmem": 14.0, "lds": 0.0, "branch": 0.0, "loops": 0.0, "uniform_branches": 0.0, "divergent_branches": 0.0, "cycles": 1299.0}',35123200,'[]',X'D079B868D50E4637B6B55C96F1862425419673CE2D0CA787D4010000EBB0183B417E8239C840DB397F08DC37DFC76537AC9B8D37A23D623763648737FEB55D3782556B37DE41D538362490373970D137D2C683371CD470384E29933727B78838D2F265376687D237D7E185376D44663725B3AA37C7AECE382B8904386894373AAE6CAA390000803F00FC054C000000000000803F0000C04000004040000000000000000000000000000000000000804100001041000040400000803F0000803F000080400000000000000000000000000000000000000000000022445E8024CD77FCDD4621553C49CD31CF4AC42E2644C4BED4327C020000F6DC6F3B2BA3D839B5AE233A52080438A24078379E74A13787EA80372AA39937A6AF8237C6C578376E163D39DBFF9D37E044E537F1DF8E372C10B9387EB69937CEB6AF38E7586D37377AE1372E15BB3780B06E37C93AAF37EA7C0239FFB21C38DF869C3A06E01C3A0000803F00FC054C000000000000803F0000C0400000A0400000000000000000000000000000000000008041000090410000C0400000803F0000803F00002041000000000000000000000000000000000000000000C02244');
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
CREATE INDEX ix_pipelines_digest ON pipelines (digest);
CREATE INDEX ix_pipelines_run_id_first_job_id ON pipelines (run_id, first_job_id);
CREATE INDEX ix_driver_results_listing_digest ON driver_results (listing_digest);
CREATE INDEX ix_job_figures_run_id_chunk_number ON job_figures (run_id, chunk_number);
CREATE INDEX ix_job_figures_driver_key ON job_figures (driver_key);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('chunks',11);
INSERT INTO "sqlite_sequence" VALUES('runs',5);
INSERT INTO "sqlite_sequence" VALUES('comparisons',2);
COMMIT;

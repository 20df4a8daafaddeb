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
INSERT INTO "acceptances" VALUES(1,1,1,'more lights','[{"metric": "occupancy", "shader": "a.spv", "entry_point": "compute main", "gpu": "navi21", "base": 16.0, "head": 10.0, "change": "16 -> 10 (-37.5%)"}, {"metric": "occupancy", "shader": "a.spv", "entry_point": "compute main", "gpu": "model:gfx9", "base": 10.0, "head": 5.0, "change": "10 -> 5 (-50.0%)"}, {"metric": "instructions", "shader": "a.spv", "entry_point": "compute main", "gpu": "navi21", "base": 26.0, "head": 170.0, "change": "26 -> 170 (+553.8%)"}, {"metric": "instructions", "shader": "a.spv", "entry_point": "compute main", "gpu": "model:gfx9", "base": 16.0, "head": 124.0, "change": "16 -> 124 (+675.0%)"}, {"metric": "cycles", "shader": "a.spv", "entry_point": "compute main", "gpu": "model:gfx9", "base": 372.0, "head": 660.0, "change": "372 -> 660 (+77.4%)"}, {"metric": "cycles", "shader": "a.spv", "entry_point": "compute main", "gpu": "navi21", "base": 695.0, "head": 875.0, "change": "695 -> 875 (+25.9%)"}]','2026-12-31 02:35:34.990392',NULL);
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0008');
CREATE TABLE blobs (
	digest VARCHAR(64) NOT NULL, 
	size INTEGER NOT NULL, 
	created_at DATETIME NOT NULL, 
	data BLOB NOT NULL, 
	CONSTRAINT pk_blobs PRIMARY KEY (digest)
);
INSERT INTO "blobs" VALUES('218772764c53083ae1d3f857db973501bb570c89e41f553336e5634e16764427',636,'2026-12-31 02:35:18.907167',X'030223070006010000000000180000000000000011000200010000000E00030000000000010000000F00060005000000010000006D61696E0000000002000000100006000100000011000000010000000100000001000000470003000300000002000000480005000300000000000000230000000000000047000400020000002200000000000000470004000200000021000000000000001300020004000000210003000500000004000000150004000600000020000000000000001E000300030000000600000020000400070000000C0000000300000020000400080000000C000000060000003B00040007000000020000000C0000002B0004000600000009000000000000002B000400060000000A000000010000002B000400060000000B000000070000003600050004000000010000000000000005000000F80002000C00000041000500080000000D0000000200000009000000EA000700060000000E0000000D0000000A000000090000000B000000EA000700060000000F0000000D0000000A000000090000000B000000EA00070006000000100000000D0000000A000000090000000B000000EA00070006000000110000000D0000000A000000090000000B000000EA00070006000000120000000D0000000A000000090000000B000000E500070006000000130000000D0000000A000000090000000F000000E500070006000000140000000D0000000A0000000900000010000000E500070006000000150000000D0000000A0000000900000011000000E500070006000000160000000D0000000A00000009000000120000008000050006000000170000000E0000000B0000003E0003000D00000017000000FD00010038000100');
INSERT INTO "blobs" VALUES('42141b44bdb81f612d689e954bdeb618d0a38276f61a073690e363a78c020410',468,'2026-12-31 02:35:18.907167',X'030223070006010000000000120000000000000011000200010000000E00030000000000010000000F00060005000000010000006D61696E0000000002000000100006000100000011000000010000000100000001000000470003000300000002000000480005000300000000000000230000000000000047000400020000002200000000000000470004000200000021000000000000001300020004000000210003000500000004000000150004000600000020000000000000001E000300030000000600000020000400070000000C0000000300000020000400080000000C000000060000003B00040007000000020000000C0000002B0004000600000009000000000000002B000400060000000A000000010000002B000400060000000B000000070000003600050004000000010000000000000005000000F80002000C00000041000500080000000D0000000200000009000000EA000700060000000E0000000D0000000A000000090000000B000000EA000700060000000F0000000D0000000A000000090000000B000000E500070006000000100000000D0000000A000000090000000F0000008000050006000000110000000E0000000B0000003E0003000D00000011000000FD00010038000100');
INSERT INTO "blobs" VALUES('939f47270cb1882889690893597f86eff4836297c77c069a8afde7c43e6f89ef',2652,'2026-12-31 02:35:24.577338',X'030223070006010000000000600000000000000011000200010000000E00030000000000010000000F00060005000000010000006D61696E0000000002000000100006000100000011000000010000000100000001000000470003000300000002000000480005000300000000000000230000000000000047000400020000002200000000000000470004000200000021000000000000001300020004000000210003000500000004000000150004000600000020000000000000001E000300030000000600000020000400070000000C0000000300000020000400080000000C000000060000003B00040007000000020000000C0000002B0004000600000009000000000000002B000400060000000A000000010000002B000400060000000B000000070000003600050004000000010000000000000005000000F80002000C00000041000500080000000D0000000200000009000000EA000700060000000E0000000D0000000A000000090000000B000000EA000700060000000F0000000D0000000A000000090000000B000000EA00070006000000100000000D0000000A000000090000000B000000EA00070006000000110000000D0000000A000000090000000B000000EA00070006000000120000000D0000000A000000090000000B000000EA00070006000000130000000D0000000A000000090000000B000000EA00070006000000140000000D0000000A000000090000000B000000EA00070006000000150000000D0000000A000000090000000B000000EA00070006000000160000000D0000000A000000090000000B000000EA00070006000000170000000D0000000A000000090000000B000000EA00070006000000180000000D0000000A000000090000000B000000EA00070006000000190000000D0000000A000000090000000B000000EA000700060000001A0000000D0000000A000000090000000B000000EA000700060000001B0000000D0000000A000000090000000B000000EA000700060000001C0000000D0000000A000000090000000B000000EA000700060000001D0000000D0000000A000000090000000B000000EA000700060000001E0000000D0000000A000000090000000B000000EA000700060000001F0000000D0000000A000000090000000B000000EA00070006000000200000000D0000000A000000090000000B000000EA00070006000000210000000D0000000A000000090000000B000000EA00070006000000220000000D0000000A000000090000000B000000EA00070006000000230000000D0000000A000000090000000B000000EA00070006000000240000000D0000000A000000090000000B000000EA00070006000000250000000D0000000A000000090000000B000000EA00070006000000260000000D0000000A000000090000000B000000EA00070006000000270000000D0000000A000000090000000B000000EA00070006000000280000000D0000000A000000090000000B000000EA00070006000000290000000D0000000A000000090000000B000000EA000700060000002A0000000D0000000A000000090000000B000000EA000700060000002B0000000D0000000A000000090000000B000000EA000700060000002C0000000D0000000A000000090000000B000000EA000700060000002D0000000D0000000A000000090000000B000000EA000700060000002E0000000D0000000A000000090000000B000000EA000700060000002F0000000D0000000A000000090000000B000000EA00070006000000300000000D0000000A000000090000000B000000EA00070006000000310000000D0000000A000000090000000B000000EA00070006000000320000000D0000000A000000090000000B000000EA00070006000000330000000D0000000A000000090000000B000000EA00070006000000340000000D0000000A000000090000000B000000EA00070006000000350000000D0000000A000000090000000B000000EA00070006000000360000000D0000000A000000090000000B000000E500070006000000370000000D0000000A000000090000000F000000E500070006000000380000000D0000000A0000000900000010000000E500070006000000390000000D0000000A0000000900000011000000E5000700060000003A0000000D0000000A0000000900000012000000E5000700060000003B0000000D0000000A0000000900000013000000E5000700060000003C0000000D0000000A0000000900000014000000E5000700060000003D0000000D0000000A0000000900000015000000E5000700060000003E0000000D0000000A0000000900000016000000E5000700060000003F0000000D0000000A0000000900000017000000E500070006000000400000000D0000000A0000000900000018000000E500070006000000410000000D0000000A0000000900000019000000E500070006000000420000000D0000000A000000090000001A000000E500070006000000430000000D0000000A000000090000001B000000E500070006000000440000000D0000000A000000090000001C000000E500070006000000450000000D0000000A000000090000001D000000E500070006000000460000000D0000000A000000090000001E000000E500070006000000470000000D0000000A000000090000001F000000E500070006000000480000000D0000000A0000000900000020000000E500070006000000490000000D0000000A0000000900000021000000E5000700060000004A0000000D0000000A0000000900000022000000E5000700060000004B0000000D0000000A0000000900000023000000E5000700060000004C0000000D0000000A0000000900000024000000E5000700060000004D0000000D0000000A0000000900000025000000E5000700060000004E0000000D0000000A0000000900000026000000E5000700060000004F0000000D0000000A0000000900000027000000E500070006000000500000000D0000000A0000000900000028000000E500070006000000510000000D0000000A0000000900000029000000E500070006000000520000000D0000000A000000090000002A000000E500070006000000530000000D0000000A000000090000002B000000E500070006000000540000000D0000000A000000090000002C000000E500070006000000550000000D0000000A000000090000002D000000E500070006000000560000000D0000000A000000090000002E000000E500070006000000570000000D0000000A000000090000002F000000E500070006000000580000000D0000000A0000000900000030000000E500070006000000590000000D0000000A0000000900000031000000E5000700060000005A0000000D0000000A0000000900000032000000E5000700060000005B0000000D0000000A0000000900000033000000E5000700060000005C0000000D0000000A0000000900000034000000E5000700060000005D0000000D0000000A0000000900000035000000E5000700060000005E0000000D0000000A000000090000003600000080000500060000005F0000000E0000000B0000003E0003000D0000005F000000FD00010038000100');
INSERT INTO "blobs" VALUES('47223c6dfe885f777f81da5f5abe58445ee2055aecb54a4393e7124d59046055',32,'2026-12-31 02:35:28.359120',X'2376657273696F6E203435300A766F6964206D61696E2829207B20783B207D0A');
INSERT INTO "blobs" VALUES('7175dfe72ea3a5552f806ee67fe9ccaa61d1ee82ec1eff072b12e80e93d659aa',207,'2026-12-31 02:35:28.359120',X'2376657273696F6E203435300A23657874656E73696F6E20474C5F6D6164655F7570203A207761726E0A6C61796F7574286C6F63616C5F73697A655F78203D2036342920696E3B0A6C61796F757428636F6E7374616E745F6964203D20302920636F6E73742075696E74204E203D20313B0A6C61796F75742862696E64696E67203D203029206275666665722042207B2075696E7420765B5D3B207D3B0A766F6964206D61696E2829207B20765B676C5F4C6F63616C496E766F636174696F6E496E6465785D202A3D204E3B207D0A');
INSERT INTO "blobs" VALUES('f5db7dae946483579785d1c94730320f617848d8c9598141c7c49cee1b1d062a',748,'2026-12-31 02:35:29.572387',X'03022307000601000B0008001A0000000000000011000200010000000B00060001000000474C534C2E7374642E343530000000000E00030000000000010000000F00070005000000040000006D61696E000000000A0000000E0000001000060004000000110000004000000001000000010000000300030002000000C201000005000400040000006D61696E0000000005000300080000004200000006000400080000000000000076000000050003000A00000000000000050008000E000000676C5F4C6F63616C496E766F636174696F6E496E6465780005000300100000004E000000470004000700000006000000040000004700030008000000020000004800050008000000000000002300000000000000470004000A0000002100000000000000470004000A0000002200000000000000470004000E0000000B0000001D000000470004001000000001000000000000001300020002000000210003000300000002000000150004000600000020000000000000001D00030007000000060000001E000300080000000700000020000400090000000C000000080000003B000400090000000A0000000C000000150004000B00000020000000010000002B0004000B0000000C00000000000000200004000D00000001000000060000003B0004000D0000000E000000010000003200040006000000100000000100000020000400110000000C00000006000000170004001600000006000000030000002B0004000600000017000000400000002B0004000600000018000000010000002C00060016000000190000001700000018000000180000003600050002000000040000000000000003000000F8000200050000003D000400060000000F0000000E0000004100060011000000120000000A0000000C0000000F0000003D00040006000000130000001200000084000500060000001400000013000000100000004100060011000000150000000A0000000C0000000F0000003E0003001500000014000000FD00010038000100');
INSERT INTO "blobs" VALUES('c8a2706619a144e08bf321da7d2db921b29ead9d842b7750a2a69994e4eabd15',652,'2026-12-31 02:35:29.654011',X'03022307000601000B000800150000000000000011000200010000000B00060001000000474C534C2E7374642E343530000000000E00030000000000010000000F00070005000000020000006D61696E0000000003000000040000001000060002000000110000004000000001000000010000000300030002000000C201000005000400020000006D61696E00000000050003000900000042000000060004000900000000000000760000000500030003000000000000000500080004000000676C5F4C6F63616C496E766F636174696F6E496E64657800050003000E0000004E000000470004000800000006000000040000004700030009000000020000004800050009000000000000002300000000000000470004000300000021000000000000004700040003000000220000000000000047000400040000000B0000001D000000470004000E00000001000000000000001300020005000000210003000600000005000000150004000700000020000000000000001D00030008000000070000001E0003000900000008000000200004000A0000000C000000090000003B0004000A000000030000000C000000150004000B00000020000000010000002B0004000B0000000C00000000000000200004000D00000001000000070000003B0004000D000000040000000100000032000400070000000E00000001000000200004000F0000000C000000070000003600050005000000020000000000000006000000F8000200100000003D000400070000001100000004000000410006000F00000012000000030000000C000000110000003D000400070000001300000012000000840005000700000014000000130000000E0000003E0003001200000014000000FD00010038000100');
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
	CONSTRAINT fk_chunks_comparison_id FOREIGN KEY(comparison_id) REFERENCES comparisons (id) ON DELETE CASCADE, 
	CONSTRAINT fk_chunks_run_id FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE, 
	CONSTRAINT uq_chunks_run_id_number UNIQUE (run_id, number)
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
INSERT INTO "comparisons" VALUES(1,2,3,'finished','{"thresholds": {}, "time": {"enabled": true, "total_percent": 3.0, "pass_percent": 15.0, "shader_percent": 30.0, "shader_pass_percent": 100.0, "max_rounds": 20}, "allow_missing": false, "max_measured_shaders": 1000, "accept": []}','{"regressions": [{"metric": "occupancy", "shader": "a.spv", "entry_point": "compute main", "gpu": "navi21", "base": 16.0, "head": 10.0, "change": "16 -> 10 (-37.5%)"}, {"metric": "instructions", "shader": "a.spv", "entry_point": "compute main", "gpu": "navi21", "base": 26.0, "head": 170.0, "change": "26 -> 170 (+553.8%)"}, {"metric": "cycles", "shader": "a.spv", "entry_point": "compute main", "gpu": "navi21", "base": 695.0, "head": 875.0, "change": "695 -> 875 (+25.9%)"}, {"metric": "occupancy", "shader": "a.spv", "entry_point": "compute main", "gpu": "model:gfx9", "base": 10.0, "head": 5.0, "change": "10 -> 5 (-50.0%)"}, {"metric": "instructions", "shader": "a.spv", "entry_point": "compute main", "gpu": "model:gfx9", "base": 16.0, "head": 124.0, "change": "16 -> 124 (+675.0%)"}, {"metric": "cycles", "shader": "a.spv", "entry_point": "compute main", "gpu": "model:gfx9", "base": 372.0, "head": 660.0, "change": "372 -> 660 (+77.4%)"}], "metrics": [{"metric": "sgprs", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 256, "shared_head": 256, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "vgprs", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 16, "shared_head": 56, "affected_base": 8, "affected_head": 48, "helped": 0, "hurt": 1, "most_hurt": [{"shader": "a.spv", "target": null, "entry_point": "compute main", "base": 8, "head": 48}], "most_helped": []}, {"metric": "spilled_sgprs", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "spilled_vgprs", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "code_bytes", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 224, "shared_head": 1088, "affected_base": 148, "affected_head": 1012, "helped": 0, "hurt": 1, "most_hurt": [{"shader": "a.spv", "target": null, "entry_point": "compute main", "base": 148, "head": 1012}], "most_helped": []}, {"metric": "lds_bytes", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "scratch_bytes", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "occupancy", "phase": null, "gpu": "navi21", "higher_is_better": true, "shared_base": 32, "shared_head": 26, "affected_base": 16, "affected_head": 10, "helped": 0, "hurt": 1, "most_hurt": [{"shader": "a.spv", "target": null, "entry_point": "compute main", "base": 16, "head": 10}], "most_helped": []}, {"metric": "instructions", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 40, "shared_head": 184, "affected_base": 26, "affected_head": 170, "helped": 0, "hurt": 1, "most_hurt": [{"shader": "a.spv", "target": null, "entry_point": "compute main", "base": 26, "head": 170}], "most_helped": []}, {"metric": "copies", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 9, "shared_head": 45, "affected_base": 6, "affected_head": 42, "helped": 0, "hurt": 1, "most_hurt": [{"shader": "a.spv", "target": null, "entry_point": "compute main", "base": 6, "head": 42}], "most_helped": []}, {"metric": "branch", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "cycles", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 1379, "shared_head": 1559, "affected_base": 695, "affected_head": 875, "helped": 0, "hurt": 1, "most_hurt": [{"shader": "a.spv", "target": null, "entry_point": "compute main", "base": 695, "head": 875}], "most_helped": []}, {"metric": "inverse_throughput", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 5516, "shared_head": 8336, "affected_base": 2780, "affected_head": 5600, "helped": 0, "hurt": 1, "most_hurt": [{"shader": "a.spv", "target": null, "entry_point": "compute main", "base": 2780, "head": 5600}], "most_helped": []}, {"metric": "vmem_clause", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 10, "shared_head": 82, "affected_base": 8, "affected_head": 80, "helped": 0, "hurt": 1, "most_hurt": [{"shader": "a.spv", "target": null, "entry_point": "compute main", "base": 8, "head": 80}], "most_helped": []}, {"metric": "smem_clause", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 2, "shared_head": 2, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "presched_sgprs", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 10, "shared_head": 10, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "presched_vgprs", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 8, "shared_head": 44, "affected_base": 5, "affected_head": 41, "helped": 0, "hurt": 1, "most_hurt": [{"shader": "a.spv", "target": null, "entry_point": "compute main", "base": 5, "head": 41}], "most_helped": []}, {"metric": "sgprs", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 16, "shared_head": 16, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "vgprs", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 7, "shared_head": 43, "affected_base": 5, "affected_head": 41, "helped": 0, "hurt": 1, "most_hurt": [{"shader": "a.spv", "target": null, "entry_point": "compute main", "base": 5, "head": 41}], "most_helped": []}, {"metric": "spilled_sgprs", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "spilled_vgprs", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "scratch_bytes", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "lds_bytes", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "occupancy", "phase": null, "gpu": "model:gfx9", "higher_is_better": true, "shared_base": 20, "shared_head": 15, "affected_base": 10, "affected_head": 5, "helped": 0, "hurt": 1, "most_hurt": [{"shader": "a.spv", "target": null, "entry_point": "compute main", "base": 10, "head": 5}], "most_helped": []}, {"metric": "instructions", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 23, "shared_head": 131, "affected_base": 16, "affected_head": 124, "helped": 0, "hurt": 1, "most_hurt": [{"shader": "a.spv", "target": null, "entry_point": "compute main", "base": 16, "head": 124}], "most_helped": []}, {"metric": "valu", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 9, "shared_head": 45, "affected_base": 6, "affected_head": 42, "helped": 0, "hurt": 1, "most_hurt": [{"shader": "a.spv", "target": null, "entry_point": "compute main", "base": 6, "head": 42}], "most_helped": []}, {"metric": "salu", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "smem", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "vmem", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 14, "shared_head": 86, "affected_base": 10, "affected_head": 82, "helped": 0, "hurt": 1, "most_hurt": [{"shader": "a.spv", "target": null, "entry_point": "compute main", "base": 10, "head": 82}], "most_helped": []}, {"metric": "lds", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "branch", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "loops", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "uniform_branches", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "divergent_branches", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "cycles", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 720, "shared_head": 1008, "affected_base": 372, "affected_head": 660, "helped": 0, "hurt": 1, "most_hurt": [{"shader": "a.spv", "target": null, "entry_point": "compute main", "base": 372, "head": 660}], "most_helped": []}], "notes": ["The figures for navi21 are from radv Mesa 22.3.6.", "The figures for model:gfx9 are from model 1c724736e5b63fdd027890ad3f9a4541589c10ce884ed3791d9f6b22c813cd57.", "Nothing was measured afresh: both runs have the same compiler."], "shaders": {"shared": 2, "edited": 1, "added": 0, "missing": 0, "fixed": 0, "still_failing": 0}}',NULL,'2026-12-31 02:35:33.306898',NULL,1,NULL,NULL);
INSERT INTO "comparisons" VALUES(2,1,2,'finished','{"thresholds": {}, "time": {"enabled": true, "total_percent": 3.0, "pass_percent": 15.0, "shader_percent": 30.0, "shader_pass_percent": 100.0, "max_rounds": 20}, "allow_missing": false, "max_measured_shaders": 1000, "accept": []}','{"notes": ["The base has no figures for navi21. The base''s stored outputs were measured again by today''s workers, as run 5.", "Nothing was timed: both runs have the same compiler."], "shaders": {"shared": 2, "edited": 0, "added": 0, "missing": 0, "fixed": 0, "still_failing": 0}}','{"regressions": [], "metrics": [{"metric": "sgprs", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 256, "shared_head": 256, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "vgprs", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 16, "shared_head": 16, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "spilled_sgprs", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "spilled_vgprs", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "code_bytes", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 224, "shared_head": 224, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "lds_bytes", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "scratch_bytes", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "occupancy", "phase": null, "gpu": "navi21", "higher_is_better": true, "shared_base": 32, "shared_head": 32, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "instructions", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 40, "shared_head": 40, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "copies", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 9, "shared_head": 9, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "branch", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "cycles", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 1379, "shared_head": 1379, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "inverse_throughput", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 5516, "shared_head": 5516, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "vmem_clause", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 10, "shared_head": 10, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "smem_clause", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 2, "shared_head": 2, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "presched_sgprs", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 10, "shared_head": 10, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "presched_vgprs", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 8, "shared_head": 8, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "sgprs", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 16, "shared_head": 16, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "vgprs", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 7, "shared_head": 7, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "spilled_sgprs", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "spilled_vgprs", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "scratch_bytes", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "lds_bytes", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "occupancy", "phase": null, "gpu": "model:gfx9", "higher_is_better": true, "shared_base": 20, "shared_head": 20, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "instructions", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 23, "shared_head": 23, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "valu", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 9, "shared_head": 9, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "salu", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "smem", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "vmem", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 14, "shared_head": 14, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "lds", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "branch", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "loops", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "uniform_branches", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "divergent_branches", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "cycles", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 720, "shared_head": 720, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}], "times": [], "notes": ["The figures for navi21 are from radv Mesa 22.3.6.", "The figures for model:gfx9 are from model 1c724736e5b63fdd027890ad3f9a4541589c10ce884ed3791d9f6b22c813cd57."], "doubts": [], "shaders": null, "measurement": null}','2026-12-31 02:35:37.560436',NULL,1,5,NULL);
CREATE TABLE counters (
	name TEXT NOT NULL, 
	label TEXT NOT NULL, 
	value DOUBLE NOT NULL, 
	CONSTRAINT pk_counters PRIMARY KEY (name, label)
);
INSERT INTO "counters" VALUES('compile_seconds','0.001',2.0);
INSERT INTO "counters" VALUES('compile_seconds','sum',0.005175827);
INSERT INTO "counters" VALUES('finished_chunks','',5.0);
INSERT INTO "counters" VALUES('outcomes','ok',4.0);
INSERT INTO "counters" VALUES('phase_live_blocks','adce',1351.0);
INSERT INTO "counters" VALUES('phase_live_blocks','allocate',450.0);
INSERT INTO "counters" VALUES('phase_live_blocks','copy-prop-arrays',1284.0);
INSERT INTO "counters" VALUES('phase_live_blocks','dead-branches',1275.0);
INSERT INTO "counters" VALUES('phase_live_blocks','dead-functions',1151.0);
INSERT INTO "counters" VALUES('phase_live_blocks','fold',1567.0);
INSERT INTO "counters" VALUES('phase_live_blocks','fold-subgroups',1293.0);
INSERT INTO "counters" VALUES('phase_live_blocks','free',316.0);
INSERT INTO "counters" VALUES('phase_live_blocks','if-convert',1122.0);
INSERT INTO "counters" VALUES('phase_live_blocks','inline',1160.0);
INSERT INTO "counters" VALUES('phase_live_blocks','local-single-block',1178.0);
INSERT INTO "counters" VALUES('phase_live_blocks','local-single-store',1187.0);
INSERT INTO "counters" VALUES('phase_live_blocks','loop-fusion',1381.0);
INSERT INTO "counters" VALUES('phase_live_blocks','loop-peel',1392.0);
INSERT INTO "counters" VALUES('phase_live_blocks','loop-unroll',1371.0);
INSERT INTO "counters" VALUES('phase_live_blocks','merge-blocks',1361.0);
INSERT INTO "counters" VALUES('phase_live_blocks','private-to-local',1169.0);
INSERT INTO "counters" VALUES('phase_live_blocks','read',1323.0);
INSERT INTO "counters" VALUES('phase_live_blocks','select',1293.0);
INSERT INTO "counters" VALUES('phase_live_blocks','sroa',1200.0);
INSERT INTO "counters" VALUES('phase_live_blocks','ssa',1209.0);
INSERT INTO "counters" VALUES('phase_live_blocks','validate',1136.0);
INSERT INTO "counters" VALUES('phase_live_blocks','value-numbering',1333.0);
INSERT INTO "counters" VALUES('phase_live_blocks','vector-dce',1343.0);
INSERT INTO "counters" VALUES('phase_live_blocks','write',1550.0);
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
INSERT INTO "counters" VALUES('phase_live_blocks_count','sroa',4.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','ssa',4.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','validate',4.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','value-numbering',4.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','vector-dce',4.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','write',4.0);
INSERT INTO "counters" VALUES('phase_seconds','adce',0.000104416);
INSERT INTO "counters" VALUES('phase_seconds','allocate',0.000671988);
INSERT INTO "counters" VALUES('phase_seconds','copy-prop-arrays',6.01930000000000045828e-05);
INSERT INTO "counters" VALUES('phase_seconds','dead-branches',4.77999999999999963546e-05);
INSERT INTO "counters" VALUES('phase_seconds','dead-functions',1.29814000000000014448e-04);
INSERT INTO "counters" VALUES('phase_seconds','fold',1.51894000000000019886e-04);
INSERT INTO "counters" VALUES('phase_seconds','fold-subgroups',6.3717e-05);
INSERT INTO "counters" VALUES('phase_seconds','free',0.000112551);
INSERT INTO "counters" VALUES('phase_seconds','if-convert',3.2482e-05);
INSERT INTO "counters" VALUES('phase_seconds','inline',5.5304e-05);
INSERT INTO "counters" VALUES('phase_seconds','lint',1.68905999999968692293e-04);
INSERT INTO "counters" VALUES('phase_seconds','local-single-block',4.4583e-05);
INSERT INTO "counters" VALUES('phase_seconds','local-single-store',4.5433e-05);
INSERT INTO "counters" VALUES('phase_seconds','loop-fusion',4.6677e-05);
INSERT INTO "counters" VALUES('phase_seconds','loop-peel',4.9943e-05);
INSERT INTO "counters" VALUES('phase_seconds','loop-unroll',6.6955e-05);
INSERT INTO "counters" VALUES('phase_seconds','merge-blocks',4.5225e-05);
INSERT INTO "counters" VALUES('phase_seconds','private-to-local',5.4662e-05);
INSERT INTO "counters" VALUES('phase_seconds','read',0.000569266);
INSERT INTO "counters" VALUES('phase_seconds','select',0.001267613);
INSERT INTO "counters" VALUES('phase_seconds','sroa',4.74409999999999952178e-05);
INSERT INTO "counters" VALUES('phase_seconds','ssa',4.5034e-05);
INSERT INTO "counters" VALUES('phase_seconds','validate',0.000661988);
INSERT INTO "counters" VALUES('phase_seconds','value-numbering',0.000114387);
INSERT INTO "counters" VALUES('phase_seconds','vector-dce',5.0894e-05);
INSERT INTO "counters" VALUES('phase_seconds','write',0.000274402);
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
INSERT INTO "counters" VALUES('phase_seconds_count','sroa',4.0);
INSERT INTO "counters" VALUES('phase_seconds_count','ssa',4.0);
INSERT INTO "counters" VALUES('phase_seconds_count','validate',4.0);
INSERT INTO "counters" VALUES('phase_seconds_count','value-numbering',4.0);
INSERT INTO "counters" VALUES('phase_seconds_count','vector-dce',4.0);
INSERT INTO "counters" VALUES('phase_seconds_count','write',4.0);
INSERT INTO "counters" VALUES('resident_bytes','67108864.0',4.0);
INSERT INTO "counters" VALUES('resident_bytes','sum',145833984.0);
INSERT INTO "counters" VALUES('compile_seconds','0.003',2.0);
INSERT INTO "counters" VALUES('outcomes','invalid',1.0);
INSERT INTO "counters" VALUES('phase_live_blocks','branch-fusion',293.0);
INSERT INTO "counters" VALUES('phase_live_blocks','code-motion',401.0);
INSERT INTO "counters" VALUES('phase_live_blocks','flatten',297.0);
INSERT INTO "counters" VALUES('phase_live_blocks','licm',285.0);
INSERT INTO "counters" VALUES('phase_live_blocks','loop-fission',289.0);
INSERT INTO "counters" VALUES('phase_live_blocks','lower-subgroups',281.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','branch-fusion',1.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','code-motion',1.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','flatten',1.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','licm',1.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','loop-fission',1.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','lower-subgroups',1.0);
INSERT INTO "counters" VALUES('phase_seconds','branch-fusion',2.114e-05);
INSERT INTO "counters" VALUES('phase_seconds','code-motion',0.000253154);
INSERT INTO "counters" VALUES('phase_seconds','flatten',1.2754e-05);
INSERT INTO "counters" VALUES('phase_seconds','licm',1.7112e-05);
INSERT INTO "counters" VALUES('phase_seconds','loop-fission',1.7282e-05);
INSERT INTO "counters" VALUES('phase_seconds','lower-subgroups',1.8926e-05);
INSERT INTO "counters" VALUES('phase_seconds','verify',0.008799239);
INSERT INTO "counters" VALUES('phase_seconds_count','branch-fusion',1.0);
INSERT INTO "counters" VALUES('phase_seconds_count','code-motion',1.0);
INSERT INTO "counters" VALUES('phase_seconds_count','flatten',1.0);
INSERT INTO "counters" VALUES('phase_seconds_count','licm',1.0);
INSERT INTO "counters" VALUES('phase_seconds_count','loop-fission',1.0);
INSERT INTO "counters" VALUES('phase_seconds_count','lower-subgroups',1.0);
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
INSERT INTO "driver_results" VALUES('587a71acd0f3bc4540921dc5ea0fa23e60f65fdacdbde407639d887d317f94e6','model','1c724736e5b63fdd027890ad3f9a4541589c10ce884ed3791d9f6b22c813cd57','2026-12-31 02:35:21.504688',NULL,1,'[{"module": 0, "stage": "compute", "name": "main", "values": {"sgprs": 8, "vgprs": 5, "spilled_sgprs": 0, "spilled_vgprs": 0, "scratch_bytes": 0, "lds_bytes": 0, "occupancy": 10, "instructions": 16, "valu": 6, "salu": 0, "smem": 0, "vmem": 10, "lds": 0, "branch": 0, "loops": 0, "uniform_branches": 0, "divergent_branches": 0, "cycles": 372}, "error": null, "unknown_instructions": []}]','["occupancy"]',0.001003548,NULL,NULL);
INSERT INTO "driver_results" VALUES('5c77591e070b50b198d014435d73c4877f7e607cb9dfb71ba8c8a0beb11abeca','model','1c724736e5b63fdd027890ad3f9a4541589c10ce884ed3791d9f6b22c813cd57','2026-12-31 02:35:21.504731',NULL,1,'[{"module": 0, "stage": "compute", "name": "main", "values": {"sgprs": 8, "vgprs": 2, "spilled_sgprs": 0, "spilled_vgprs": 0, "scratch_bytes": 0, "lds_bytes": 0, "occupancy": 10, "instructions": 7, "valu": 3, "salu": 0, "smem": 0, "vmem": 4, "lds": 0, "branch": 0, "loops": 0, "uniform_branches": 0, "divergent_branches": 0, "cycles": 348}, "error": null, "unknown_instructions": []}]','["occupancy"]',0.000434874,NULL,NULL);
INSERT INTO "driver_results" VALUES('75a14287a30ba611b292393fe702676d8de90db6b053478a36d771b700e5a3d3','radv','Mesa 22.3.6','2026-12-31 02:35:22.741520',NULL,1,'[{"module": 0, "stage": "compute", "name": "main", "values": {"sgprs": 128, "vgprs": 8, "spilled_sgprs": 0, "spilled_vgprs": 0, "code_bytes": 148, "lds_bytes": 0, "scratch_bytes": 0, "occupancy": 16, "instructions": 26, "copies": 6, "branch": 0, "cycles": 695, "inverse_throughput": 2780, "vmem_clause": 8, "smem_clause": 1, "presched_sgprs": 5, "presched_vgprs": 5}, "error": null, "unknown_instructions": []}]','["occupancy"]',3.5004500000002103377e-04,96534528,NULL);
INSERT INTO "driver_results" VALUES('f4dd0720951faba0e62750170f3011375522bd17695bf9aaef016c5796cfff37','radv','Mesa 22.3.6','2026-12-31 02:35:22.741557',NULL,1,'[{"module": 0, "stage": "compute", "name": "main", "values": {"sgprs": 128, "vgprs": 8, "spilled_sgprs": 0, "spilled_vgprs": 0, "code_bytes": 76, "lds_bytes": 0, "scratch_bytes": 0, "occupancy": 16, "instructions": 14, "copies": 3, "branch": 0, "cycles": 684, "inverse_throughput": 2736, "vmem_clause": 2, "smem_clause": 1, "presched_sgprs": 5, "presched_vgprs": 3}, "error": null, "unknown_instructions": []}]','["occupancy"]',2.37683999999904749245e-04,96538624,NULL);
INSERT INTO "driver_results" VALUES('5943d917ff198200645a98ef7d3ce4dd038e91c4e64432bac9d06867036cfdd7','model','1c724736e5b63fdd027890ad3f9a4541589c10ce884ed3791d9f6b22c813cd57','2026-12-31 02:35:25.925011',NULL,1,'[{"module": 0, "stage": "compute", "name": "main", "values": {"sgprs": 8, "vgprs": 41, "spilled_sgprs": 0, "spilled_vgprs": 0, "scratch_bytes": 0, "lds_bytes": 0, "occupancy": 5, "instructions": 124, "valu": 42, "salu": 0, "smem": 0, "vmem": 82, "lds": 0, "branch": 0, "loops": 0, "uniform_branches": 0, "divergent_branches": 0, "cycles": 660}, "error": null, "unknown_instructions": []}]','["occupancy"]',0.001022945,NULL,NULL);
INSERT INTO "driver_results" VALUES('d040d237a75138a05e2d78d9e6333e214ba3a951db8bf4aa7337acda3836f381','radv','Mesa 22.3.6','2026-12-31 02:35:26.203549',NULL,1,'[{"module": 0, "stage": "compute", "name": "main", "values": {"sgprs": 128, "vgprs": 48, "spilled_sgprs": 0, "spilled_vgprs": 0, "code_bytes": 1012, "lds_bytes": 0, "scratch_bytes": 0, "occupancy": 10, "instructions": 170, "copies": 42, "branch": 0, "cycles": 875, "inverse_throughput": 5600, "vmem_clause": 80, "smem_clause": 1, "presched_sgprs": 5, "presched_vgprs": 41}, "error": null, "unknown_instructions": []}]','["occupancy"]',1.0951700000000341717e-03,96460800,NULL);
INSERT INTO "driver_results" VALUES('6dbe6f6b5f7281e81f8682843c8f3a6e04d288d464f00edc5993a00a6d613f93','radv','Mesa 22.3.6','2026-12-31 02:35:31.118472',NULL,1,'[{"module": 0, "stage": "compute", "name": "main", "values": {"sgprs": 128, "vgprs": 8, "spilled_sgprs": 0, "spilled_vgprs": 0, "code_bytes": 52, "lds_bytes": 0, "scratch_bytes": 0, "occupancy": 16, "instructions": 9, "copies": 1, "branch": 0, "cycles": 686, "inverse_throughput": 43, "vmem_clause": 2, "smem_clause": 1, "presched_sgprs": 5, "presched_vgprs": 3}, "error": null, "unknown_instructions": []}]','["occupancy"]',2.58705000000025719941e-04,96436224,NULL);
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
INSERT INTO "entry_points" VALUES('0c48b9079246342e67761e037d79befb74d7de8bf0e0b8e051a10b724418be69',0,'main','compute',NULL,NULL,NULL,NULL,NULL,8,2,0,0,0,0,16,7,3,0,0,4,0,0,0,0,0,327,NULL,NULL);
INSERT INTO "entry_points" VALUES('e45fc7b1a4851ebe538da6a7aed4422f9b0936cd37a1b3ae9a26c93b1fe5a369',0,'main','compute',NULL,NULL,NULL,NULL,NULL,8,5,0,0,0,0,16,16,6,0,0,10,0,0,0,0,0,333,NULL,NULL);
INSERT INTO "entry_points" VALUES('458dc6382ef83879ed5be8b88ad836e5f193d9ec71695b9e1b4c6ddaebdabe23',0,'main','compute',NULL,NULL,NULL,NULL,NULL,8,41,0,0,0,0,16,124,42,0,0,82,0,0,0,0,0,405,NULL,NULL);
INSERT INTO "entry_points" VALUES('d67ad2943fc4f4232956b1d8e0fcb6d1597f477f6781782f6452750d023e4d44',0,'main','compute',NULL,'verified','',1.0,NULL,6,2,0,0,0,0,10,4,2,0,0,2,0,0,0,0,0,336,NULL,NULL);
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
INSERT INTO "job_figures" VALUES(2,1,'navi21','',0,1,'75a14287a30ba611b292393fe702676d8de90db6b053478a36d771b700e5a3d3',0);
INSERT INTO "job_figures" VALUES(2,2,'navi21','',0,1,'f4dd0720951faba0e62750170f3011375522bd17695bf9aaef016c5796cfff37',0);
INSERT INTO "job_figures" VALUES(2,1,'model:gfx9','',0,2,'587a71acd0f3bc4540921dc5ea0fa23e60f65fdacdbde407639d887d317f94e6',0);
INSERT INTO "job_figures" VALUES(2,2,'model:gfx9','',0,2,'5c77591e070b50b198d014435d73c4877f7e607cb9dfb71ba8c8a0beb11abeca',0);
INSERT INTO "job_figures" VALUES(3,1,'navi21','',0,2,'d040d237a75138a05e2d78d9e6333e214ba3a951db8bf4aa7337acda3836f381',0);
INSERT INTO "job_figures" VALUES(3,2,'navi21','',0,NULL,'f4dd0720951faba0e62750170f3011375522bd17695bf9aaef016c5796cfff37',1);
INSERT INTO "job_figures" VALUES(3,1,'model:gfx9','',0,3,'5943d917ff198200645a98ef7d3ce4dd038e91c4e64432bac9d06867036cfdd7',0);
INSERT INTO "job_figures" VALUES(3,2,'model:gfx9','',0,NULL,'5c77591e070b50b198d014435d73c4877f7e607cb9dfb71ba8c8a0beb11abeca',1);
INSERT INTO "job_figures" VALUES(4,2,'navi21','',0,2,'6dbe6f6b5f7281e81f8682843c8f3a6e04d288d464f00edc5993a00a6d613f93',0);
INSERT INTO "job_figures" VALUES(5,1,'navi21','',0,NULL,'75a14287a30ba611b292393fe702676d8de90db6b053478a36d771b700e5a3d3',1);
INSERT INTO "job_figures" VALUES(5,2,'navi21','',0,NULL,'f4dd0720951faba0e62750170f3011375522bd17695bf9aaef016c5796cfff37',1);
INSERT INTO "job_figures" VALUES(5,1,'model:gfx9','',0,NULL,'587a71acd0f3bc4540921dc5ea0fa23e60f65fdacdbde407639d887d317f94e6',1);
INSERT INTO "job_figures" VALUES(5,2,'model:gfx9','',0,NULL,'5c77591e070b50b198d014435d73c4877f7e607cb9dfb71ba8c8a0beb11abeca',1);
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
INSERT INTO "job_sources" VALUES(4,1,1,'{}','d15b6ff8e9dae2dd31958533af058f4b7c632b4de8e0763c71f5525fe51eb978','glslang 16.6.0 (6751ea3d)',1);
INSERT INTO "job_sources" VALUES(4,2,2,'{}','ce843849fba4e1217496caadacdb14a45b5c77a2003a9aef0f7a1e86a6de57ef','glslang 16.6.0 (6751ea3d)',1);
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
	result_key VARCHAR(64), pipeline_constants TEXT, 
	CONSTRAINT pk_jobs PRIMARY KEY (run_id, id), 
	CONSTRAINT uq_jobs_run_id_name_target UNIQUE (run_id, name, target), 
	CONSTRAINT fk_jobs_run_id FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE, 
	CONSTRAINT fk_jobs_input_digest FOREIGN KEY(input_digest) REFERENCES blobs (digest), 
	CONSTRAINT fk_jobs_result_key FOREIGN KEY(result_key) REFERENCES results ("key")
);
INSERT INTO "jobs" VALUES(1,1,'a.spv','a.spv','218772764c53083ae1d3f857db973501bb570c89e41f553336e5634e16764427',636,'spv',NULL,NULL,1,'ok',0,'e45fc7b1a4851ebe538da6a7aed4422f9b0936cd37a1b3ae9a26c93b1fe5a369',NULL);
INSERT INTO "jobs" VALUES(1,2,'b.spv','b.spv','42141b44bdb81f612d689e954bdeb618d0a38276f61a073690e363a78c020410',468,'spv',NULL,NULL,1,'ok',0,'0c48b9079246342e67761e037d79befb74d7de8bf0e0b8e051a10b724418be69',NULL);
INSERT INTO "jobs" VALUES(2,1,'a.spv','a.spv','218772764c53083ae1d3f857db973501bb570c89e41f553336e5634e16764427',636,'spv',NULL,NULL,NULL,'ok',1,'e45fc7b1a4851ebe538da6a7aed4422f9b0936cd37a1b3ae9a26c93b1fe5a369',NULL);
INSERT INTO "jobs" VALUES(2,2,'b.spv','b.spv','42141b44bdb81f612d689e954bdeb618d0a38276f61a073690e363a78c020410',468,'spv',NULL,NULL,NULL,'ok',1,'0c48b9079246342e67761e037d79befb74d7de8bf0e0b8e051a10b724418be69',NULL);
INSERT INTO "jobs" VALUES(3,1,'a.spv','a.spv','939f47270cb1882889690893597f86eff4836297c77c069a8afde7c43e6f89ef',2652,'spv',NULL,NULL,1,'ok',0,'458dc6382ef83879ed5be8b88ad836e5f193d9ec71695b9e1b4c6ddaebdabe23',NULL);
INSERT INTO "jobs" VALUES(3,2,'b.spv','b.spv','42141b44bdb81f612d689e954bdeb618d0a38276f61a073690e363a78c020410',468,'spv',NULL,NULL,NULL,'ok',1,'0c48b9079246342e67761e037d79befb74d7de8bf0e0b8e051a10b724418be69',NULL);
INSERT INTO "jobs" VALUES(4,1,'bad.frag','bad.frag.spv',NULL,NULL,NULL,NULL,'gfx9',NULL,'failed',0,'d15b6ff8e9dae2dd31958533af058f4b7c632b4de8e0763c71f5525fe51eb978',NULL);
INSERT INTO "jobs" VALUES(4,2,'mean.comp','mean.comp.spv','f5db7dae946483579785d1c94730320f617848d8c9598141c7c49cee1b1d062a',748,'spv',NULL,'gfx9',1,'ok',0,'d67ad2943fc4f4232956b1d8e0fcb6d1597f477f6781782f6452750d023e4d44','{"N": 3}');
INSERT INTO "jobs" VALUES(5,1,'a.spv','a.spv','218772764c53083ae1d3f857db973501bb570c89e41f553336e5634e16764427',636,'spv',NULL,NULL,1,'ok',0,'e45fc7b1a4851ebe538da6a7aed4422f9b0936cd37a1b3ae9a26c93b1fe5a369',NULL);
INSERT INTO "jobs" VALUES(5,2,'b.spv','b.spv','42141b44bdb81f612d689e954bdeb618d0a38276f61a073690e363a78c020410',468,'spv',NULL,NULL,1,'ok',0,'0c48b9079246342e67761e037d79befb74d7de8bf0e0b8e051a10b724418be69',NULL);
CREATE TABLE module_holds (
	digest VARCHAR(64) NOT NULL, 
	holder VARCHAR(64) NOT NULL, 
	held_at DATETIME NOT NULL, 
	CONSTRAINT pk_module_holds PRIMARY KEY (digest, holder), 
	CONSTRAINT fk_module_holds_digest FOREIGN KEY(digest) REFERENCES blobs (digest) ON DELETE CASCADE
);
INSERT INTO "module_holds" VALUES('218772764c53083ae1d3f857db973501bb570c89e41f553336e5634e16764427','','2026-12-31 02:35:18.907864');
INSERT INTO "module_holds" VALUES('42141b44bdb81f612d689e954bdeb618d0a38276f61a073690e363a78c020410','','2026-12-31 02:35:18.907864');
INSERT INTO "module_holds" VALUES('939f47270cb1882889690893597f86eff4836297c77c069a8afde7c43e6f89ef','','2026-12-31 02:35:24.577955');
INSERT INTO "module_holds" VALUES('47223c6dfe885f777f81da5f5abe58445ee2055aecb54a4393e7124d59046055','','2026-12-31 02:35:28.359937');
INSERT INTO "module_holds" VALUES('7175dfe72ea3a5552f806ee67fe9ccaa61d1ee82ec1eff072b12e80e93d659aa','','2026-12-31 02:35:28.359937');
CREATE TABLE phase_lists (
	digest VARCHAR(64) NOT NULL, 
	names JSON NOT NULL, 
	CONSTRAINT pk_phase_lists PRIMARY KEY (digest)
);
INSERT INTO "phase_lists" VALUES('32dbc8b3855c843f4b2769988a6413dc3b6d5337357b9c73a7e95ad92c25253f','["read", "validate", "dead-functions", "inline", "private-to-local", "local-single-block", "local-single-store", "sroa", "ssa", "fold", "dead-branches", "copy-prop-arrays", "fold-subgroups", "value-numbering", "vector-dce", "adce", "merge-blocks", "loop-unroll", "loop-fusion", "loop-peel", "if-convert", "write", "free", "select", "allocate"]');
INSERT INTO "phase_lists" VALUES('46e8bf80dc1bb1ebb813333e660908956fca9080f88de7cde94cbacc156fe2ca','["front-end"]');
INSERT INTO "phase_lists" VALUES('31d1803719c6d83558d004484b1f7281bae8227c7708970dc289e77a58c1f2ba','["read", "validate", "dead-functions", "inline", "private-to-local", "local-single-block", "local-single-store", "sroa", "ssa", "fold", "dead-branches", "copy-prop-arrays", "fold-subgroups", "value-numbering", "vector-dce", "adce", "merge-blocks", "loop-unroll", "loop-fusion", "loop-peel", "lower-subgroups", "licm", "loop-fission", "branch-fusion", "flatten", "fold", "code-motion", "write", "free", "select", "allocate"]');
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
	lint_seconds DOUBLE, outside_files TEXT, pipeline_constants TEXT, 
	CONSTRAINT pk_results PRIMARY KEY ("key"), 
	CONSTRAINT fk_results_build FOREIGN KEY(build) REFERENCES toolchains (build), 
	CONSTRAINT fk_results_output_digest FOREIGN KEY(output_digest) REFERENCES blobs (digest), 
	CONSTRAINT fk_results_phase_list FOREIGN KEY(phase_list) REFERENCES phase_lists (digest)
);
INSERT INTO "results" VALUES('0c48b9079246342e67761e037d79befb74d7de8bf0e0b8e051a10b724418be69','1c724736e5b63fdd027890ad3f9a4541589c10ce884ed3791d9f6b22c813cd57','host:1','2026-12-31 02:35:19.050829',NULL,'42141b44bdb81f612d689e954bdeb618d0a38276f61a073690e363a78c020410',468,'gfx10-wave32',0.000596387,NULL,36012032,'32dbc8b3855c843f4b2769988a6413dc3b6d5337357b9c73a7e95ad92c25253f','[4.4233e-05, 6.1625e-05, 1.9377e-05, 1.089e-05, 1.042e-05, 9.607e-06, 9.017e-06, 9.198e-06, 8.836e-06, 1.8955e-05, 9.458e-06, 1.0219e-05, 9.578e-06, 1.574e-05, 9.478e-06, 1.6521e-05, 8.967e-06, 1.084e-05, 9.097e-06, 8.596e-06, 1.0099e-05, 4.0816e-05, 1.8976e-05, 0.00012844, 8.2635e-05]','[0, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 0, 5]','[8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 0, 5, 5]','[143, 114, 118, 120, 122, 124, 126, 129, 131, 144, 146, 148, 150, 160, 162, 164, 166, 168, 170, 172, 174, 179, 53, 122, 67]',NULL,0,0,NULL,NULL,2.48260000000055658375e-05,NULL,NULL);
INSERT INTO "results" VALUES('e45fc7b1a4851ebe538da6a7aed4422f9b0936cd37a1b3ae9a26c93b1fe5a369','1c724736e5b63fdd027890ad3f9a4541589c10ce884ed3791d9f6b22c813cd57','host:1','2026-12-31 02:35:19.050829',NULL,'218772764c53083ae1d3f857db973501bb570c89e41f553336e5634e16764427',636,'gfx10-wave32',0.000990864,NULL,36012032,'32dbc8b3855c843f4b2769988a6413dc3b6d5337357b9c73a7e95ad92c25253f','[0.000116047, 0.000130395, 3.0587e-05, 1.2703e-05, 1.2063e-05, 1.072e-05, 1.0619e-05, 1.2093e-05, 1.065e-05, 3.2601e-05, 1.1071e-05, 1.3636e-05, 1.124e-05, 2.4707e-05, 1.1021e-05, 2.2842e-05, 1.03e-05, 1.4868e-05, 1.0579e-05, 1.0059e-05, 1.1101e-05, 5.7848e-05, 2.3163e-05, 0.00023484, 0.000139962]','[0, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 0, 11]','[14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 0, 11, 11]','[186, 156, 160, 162, 164, 166, 168, 171, 173, 186, 188, 190, 192, 202, 204, 206, 208, 210, 212, 214, 216, 221, 59, 201, 106]',NULL,0,0,NULL,NULL,3.61180000000016487859e-05,NULL,NULL);
INSERT INTO "results" VALUES('458dc6382ef83879ed5be8b88ad836e5f193d9ec71695b9e1b4c6ddaebdabe23','1c724736e5b63fdd027890ad3f9a4541589c10ce884ed3791d9f6b22c813cd57','host:1','2026-12-31 02:35:24.910241',NULL,'939f47270cb1882889690893597f86eff4836297c77c069a8afde7c43e6f89ef',2652,'gfx10-wave32',0.001312667,NULL,36073472,'32dbc8b3855c843f4b2769988a6413dc3b6d5337357b9c73a7e95ad92c25253f','[0.000148188, 0.00020873, 3.18e-05, 1.2063e-05, 1.1351e-05, 1.04e-05, 1.0769e-05, 1.2584e-05, 1.056e-05, 3.2561e-05, 1.0911e-05, 1.2663e-05, 1.1301e-05, 2.5859e-05, 1.0799e-05, 2.7723e-05, 1.0309e-05, 1.4737e-05, 1.0781e-05, 9.858e-06, 1.1282e-05, 7.0461e-05, 3.0057e-05, 0.00036344, 0.000198261]','[0, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 0, 83]','[86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 0, 83, 83]','[744, 653, 658, 661, 664, 667, 670, 674, 677, 691, 694, 697, 700, 711, 714, 717, 720, 723, 726, 729, 732, 742, 83, 727, 129]',NULL,0,0,NULL,NULL,4.16679999999947092703e-05,NULL,NULL);
INSERT INTO "results" VALUES('2e8b3ac21608a54d3c2988c12863a9706a473dea33e631ecffe90b2bcc6375e2',NULL,'host:1','2026-12-31 02:35:29.509886','{"kind": "invalid", "message": "bad.frag:2: ''x'' : undeclared identifier", "phase": "front-end", "diagnostics": [{"code": "front-end", "message": "''x'' : undeclared identifier", "vuid": null, "offset": null, "instruction": null, "source_file": "bad.frag", "source_line": 2}]}',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "results" VALUES('d15b6ff8e9dae2dd31958533af058f4b7c632b4de8e0763c71f5525fe51eb978',NULL,'host:1','2026-12-31 02:35:29.509886','{"kind": "invalid", "message": "bad.frag:2: ''x'' : undeclared identifier", "phase": "front-end", "diagnostics": [{"code": "front-end", "message": "''x'' : undeclared identifier", "vuid": null, "offset": null, "instruction": null, "source_file": "bad.frag", "source_line": 2}]}',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "results" VALUES('20f498460d0c2cf584216eed9afc9634522eb1b895b2736b6581f3f346351564',NULL,'host:1','2026-12-31 02:35:29.572372',NULL,'f5db7dae946483579785d1c94730320f617848d8c9598141c7c49cee1b1d062a',748,NULL,0.143762,NULL,NULL,'46e8bf80dc1bb1ebb813333e660908956fca9080f88de7cde94cbacc156fe2ca','[0.143762]',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "results" VALUES('ce843849fba4e1217496caadacdb14a45b5c77a2003a9aef0f7a1e86a6de57ef',NULL,'host:1','2026-12-31 02:35:29.572372',NULL,'f5db7dae946483579785d1c94730320f617848d8c9598141c7c49cee1b1d062a',748,NULL,0.143762,NULL,NULL,'46e8bf80dc1bb1ebb813333e660908956fca9080f88de7cde94cbacc156fe2ca','[0.143762]',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "results" VALUES('d67ad2943fc4f4232956b1d8e0fcb6d1597f477f6781782f6452750d023e4d44','1c724736e5b63fdd027890ad3f9a4541589c10ce884ed3791d9f6b22c813cd57','host:1','2026-12-31 02:35:29.653188',NULL,'c8a2706619a144e08bf321da7d2db921b29ead9d842b7750a2a69994e4eabd15',652,'gfx9',0.002275909,0.008799239,37736448,'31d1803719c6d83558d004484b1f7281bae8227c7708970dc289e77a58c1f2ba','[0.000260798, 0.000261238, 4.805e-05, 1.9648e-05, 2.0828e-05, 1.3856e-05, 1.5028e-05, 1.3566e-05, 1.4988e-05, 5.0495e-05, 1.636e-05, 2.3675e-05, 3.1598e-05, 4.8081e-05, 1.9596e-05, 3.733e-05, 1.5649e-05, 2.651e-05, 1.622e-05, 2.143e-05, 1.8926e-05, 1.7112e-05, 1.7282e-05, 2.114e-05, 1.2754e-05, 1.7282e-05, 0.000253154, 0.000105277, 4.0355e-05, 0.000540893, 0.00025113]','[0, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 0, 10]','[8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 0, 10, 5]','[250, 213, 215, 217, 219, 221, 223, 226, 228, 245, 247, 249, 251, 260, 263, 264, 267, 270, 273, 277, 281, 285, 289, 293, 297, 301, 401, 408, 121, 243, 148]',NULL,0,0,NULL,NULL,6.62939999999667683994e-05,NULL,NULL);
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
	toolchain TEXT, idempotency_key TEXT, request_digest VARCHAR(64), pruned_at DATETIME, edits TEXT, baseline_branches JSON, compiler_build TEXT, error TEXT, gpus JSON, drivers JSON, driver_toolchain TEXT, listings BOOLEAN DEFAULT 0 NOT NULL, remeasures INTEGER, 
	CONSTRAINT fk_runs_project_id FOREIGN KEY(project_id) REFERENCES projects (id), 
	CONSTRAINT fk_runs_toolchain FOREIGN KEY(toolchain) REFERENCES registered_toolchains ("key")
);
INSERT INTO "runs" VALUES(1,1,'c1',NULL,'[]','{}',NULL,0,0,0,'finished',2,2,0,2,0,'2026-12-31 02:35:18.963895','2026-12-31 02:35:19.079198','main','[]',NULL,NULL,NULL,NULL,NULL,NULL,'1c724736e5b63fdd027890ad3f9a4541589c10ce884ed3791d9f6b22c813cd57',NULL,'["model"]','{}',NULL,0,NULL);
INSERT INTO "runs" VALUES(2,1,'c2',NULL,'[]','{}',NULL,0,0,0,'finished',2,2,0,0,2,'2026-12-31 02:35:21.096921','2026-12-31 02:35:22.743188','main','["c1"]',NULL,NULL,NULL,NULL,NULL,NULL,'1c724736e5b63fdd027890ad3f9a4541589c10ce884ed3791d9f6b22c813cd57',NULL,'["navi21", "model:gfx9"]','{"navi21": "9ff114ab3e191aa6", "model:gfx9": "1c724736e5b63fdd027890ad3f9a4541589c10ce884ed3791d9f6b22c813cd57"}',NULL,0,NULL);
INSERT INTO "runs" VALUES(3,1,'c3',NULL,'[]','{}',NULL,0,0,0,'finished',2,2,0,1,1,'2026-12-31 02:35:24.639797','2026-12-31 02:35:26.205008','main','["c2", "c1"]',NULL,NULL,NULL,NULL,NULL,NULL,'1c724736e5b63fdd027890ad3f9a4541589c10ce884ed3791d9f6b22c813cd57',NULL,'["navi21", "model:gfx9"]','{"navi21": "9ff114ab3e191aa6", "model:gfx9": "1c724736e5b63fdd027890ad3f9a4541589c10ce884ed3791d9f6b22c813cd57"}',NULL,0,NULL);
INSERT INTO "runs" VALUES(4,2,'s1',NULL,'["gfx9"]','{}',NULL,1,0,0,'finished',2,1,1,2,0,'2026-12-31 02:35:28.541808','2026-12-31 02:35:31.123917',NULL,'[]',NULL,NULL,NULL,NULL,NULL,NULL,'1c724736e5b63fdd027890ad3f9a4541589c10ce884ed3791d9f6b22c813cd57',NULL,NULL,'{"navi21": "9ff114ab3e191aa6"}',NULL,0,NULL);
INSERT INTO "runs" VALUES(5,1,'c1',NULL,'[]','{}','[]',0,0,0,'finished',2,2,0,0,2,'2026-12-31 02:35:37.511711','2026-12-31 02:35:37.550197',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'1c724736e5b63fdd027890ad3f9a4541589c10ce884ed3791d9f6b22c813cd57',NULL,'["navi21", "model:gfx9"]','{"navi21": "9ff114ab3e191aa6", "model:gfx9": "1c724736e5b63fdd027890ad3f9a4541589c10ce884ed3791d9f6b22c813cd57"}',NULL,0,1);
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
INSERT INTO "sources" VALUES(4,1,'bad.frag','47223c6dfe885f777f81da5f5abe58445ee2055aecb54a4393e7124d59046055','{"path": "bad.frag", "digest": "47223c6dfe885f777f81da5f5abe58445ee2055aecb54a4393e7124d59046055", "env": null, "language": "glsl", "stage": "frag", "entry_point": null, "includes": {}, "include_folders": [], "defines": {}, "constants": []}',NULL);
INSERT INTO "sources" VALUES(4,2,'mean.comp','7175dfe72ea3a5552f806ee67fe9ccaa61d1ee82ec1eff072b12e80e93d659aa','{"path": "mean.comp", "digest": "7175dfe72ea3a5552f806ee67fe9ccaa61d1ee82ec1eff072b12e80e93d659aa", "env": null, "language": "glsl", "stage": "comp", "entry_point": null, "includes": {}, "include_folders": [], "defines": {}, "constants": []}',NULL);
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
INSERT INTO "toolchains" VALUES('1c724736e5b63fdd027890ad3f9a4541589c10ce884ed3791d9f6b22c813cd57','0.1.0',1);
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
INSERT INTO "trends" VALUES(3,'',2,'7e240b4d35dcfa2e','["host"]','{"seconds:total": 0.001909054, "seconds:read": 0.000192421, "seconds:validate": 0.000270355, "seconds:dead-functions": 5.1177e-05, "seconds:inline": 2.2953e-05, "seconds:private-to-local": 2.1771e-05, "seconds:local-single-block": 2.0007e-05, "seconds:local-single-store": 1.9786e-05, "seconds:sroa": 2.1782e-05, "seconds:ssa": 1.9396e-05, "seconds:fold": 5.1516e-05, "seconds:dead-branches": 2.0369e-05, "seconds:copy-prop-arrays": 2.2882e-05, "seconds:fold-subgroups": 2.0879e-05, "seconds:value-numbering": 4.1599e-05, "seconds:vector-dce": 2.0277e-05, "seconds:adce": 4.4244e-05, "seconds:merge-blocks": 1.9276e-05, "seconds:loop-unroll": 2.5577e-05, "seconds:loop-fusion": 1.9878e-05, "seconds:loop-peel": 1.8454e-05, "seconds:if-convert": 2.1381e-05, "seconds:write": 0.000111277, "seconds:free": 4.9033e-05, "seconds:select": 0.00049188, "seconds:allocate": 0.000280896, "jobs": 2.0, "resident": 72085504.0, "allocated": 0.0, "entry_points": 2.0, "sgprs": 16.0, "vgprs": 43.0, "spilled_sgprs": 0.0, "spilled_vgprs": 0.0, "scratch_bytes": 0.0, "lds_bytes": 0.0, "occupancy": 32.0, "instructions": 131.0, "valu": 45.0, "salu": 0.0, "smem": 0.0, "vmem": 86.0, "lds": 0.0, "branch": 0.0, "loops": 0.0, "uniform_branches": 0.0, "divergent_branches": 0.0, "cycles": 732.0}',36073472,'[]',X'D079B868D50E4637B6B55C96F186242586A78EA97684C0C5D4010000DB561C3AD2863938AC3C8138CA8BA23732B436378FD12E37C02D2137B84717371C511A37553E14378D019F37CDAD1E3745722B3732B1203765098437B3031F3794968A37F970163772DD3537519F18378A371037E06E2937D9312B38A62E9F37DAAD0639544CAD380000803F0060094C000000000000803F000000410000004000000000000000000000000000000000000080410000E0400000404000000000000000000000804000000000000000000000000000000000000000000080A3435E8024CD77FCDD46EFF3E2EA562CE8A77C68768F619E628E5C0A0000CC0DAC3AEA621B3988DE5A39FD60053831624A372C703E37A97B2E3781AC3437DE1F5337DB2A31371C920838630E37372C7354376D993D37C8EBD8375A2D3537B08EE837D1F42C37EF3E77370BE03437CA632537D2473D3776C49338EA22FC37178CBE3948E44F390000803F009C094C000000000000803F000000410000244200000000000000000000000000000000000080410000F8420000284200000000000000000000A44200000000000000000000000000000000000000000080CA43');
INSERT INTO "trends" VALUES(2,'',2,'7e240b4d35dcfa2e','["host"]','{"seconds:total": 0.001587251, "seconds:read": 0.00016028, "seconds:validate": 0.00019202, "seconds:dead-functions": 4.9964e-05, "seconds:inline": 2.3593e-05, "seconds:private-to-local": 2.2483e-05, "seconds:local-single-block": 2.0327e-05, "seconds:local-single-store": 1.9636e-05, "seconds:sroa": 2.1291e-05, "seconds:ssa": 1.9486e-05, "seconds:fold": 5.1556e-05, "seconds:dead-branches": 2.0529e-05, "seconds:copy-prop-arrays": 2.3855e-05, "seconds:fold-subgroups": 2.0818e-05, "seconds:value-numbering": 4.0447e-05, "seconds:vector-dce": 2.0499e-05, "seconds:adce": 3.9363e-05, "seconds:merge-blocks": 1.9267e-05, "seconds:loop-unroll": 2.5708e-05, "seconds:loop-fusion": 1.9676e-05, "seconds:loop-peel": 1.8655e-05, "seconds:if-convert": 2.12e-05, "seconds:write": 9.8664e-05, "seconds:free": 4.2139e-05, "seconds:select": 0.00036328, "seconds:allocate": 0.000222597, "jobs": 2.0, "resident": 72024064.0, "allocated": 0.0, "entry_points": 2.0, "sgprs": 16.0, "vgprs": 7.0, "spilled_sgprs": 0.0, "spilled_vgprs": 0.0, "scratch_bytes": 0.0, "lds_bytes": 0.0, "occupancy": 32.0, "instructions": 23.0, "valu": 9.0, "salu": 0.0, "smem": 0.0, "vmem": 14.0, "lds": 0.0, "branch": 0.0, "loops": 0.0, "uniform_branches": 0.0, "divergent_branches": 0.0, "cycles": 660.0}',36012032,'[]',X'D079B868D50E4637B6B55C96F186242586A78EA97684C0C5D4010000DB561C3AD2863938AC3C8138CA8BA23732B436378FD12E37C02D2137B84717371C511A37553E14378D019F37CDAD1E3745722B3732B1203765098437B3031F3794968A37F970163772DD3537519F18378A371037E06E2937D9312B38A62E9F37DAAD0639544CAD380000803F0060094C000000000000803F000000410000004000000000000000000000000000000000000080410000E0400000404000000000000000000000804000000000000000000000000000000000000000000080A3435E8024CD77FCDD4621553C49CD31CF4A84021D91DAFB38237C020000E1DF813A425EF338A4BA08398B4A0038F81E553731624A370DDA3337422832370AE34A3767AD32370FBD083895BD39372DC664376F933C37E141CF37D6E63837D29CBF372ACE2C3793717937767C313713C328376F3E3A37D1A172382A4EC237623F7639C3C212390000803F0060094C000000000000803F000000410000A0400000000000000000000000000000000000008041000080410000C04000000000000000000000204100000000000000000000000000000000000000000080A643');
INSERT INTO "trends" VALUES(1,'',2,'7e240b4d35dcfa2e','["host"]','{"seconds:total": 0.001587251, "seconds:read": 0.00016028, "seconds:validate": 0.00019202, "seconds:dead-functions": 4.9964e-05, "seconds:inline": 2.3593e-05, "seconds:private-to-local": 2.2483e-05, "seconds:local-single-block": 2.0327e-05, "seconds:local-single-store": 1.9636e-05, "seconds:sroa": 2.1291e-05, "seconds:ssa": 1.9486e-05, "seconds:fold": 5.1556e-05, "seconds:dead-branches": 2.0529e-05, "seconds:copy-prop-arrays": 2.3855e-05, "seconds:fold-subgroups": 2.0818e-05, "seconds:value-numbering": 4.0447e-05, "seconds:vector-dce": 2.0499e-05, "seconds:adce": 3.9363e-05, "seconds:merge-blocks": 1.9267e-05, "seconds:loop-unroll": 2.5708e-05, "seconds:loop-fusion": 1.9676e-05, "seconds:loop-peel": 1.8655e-05, "seconds:if-convert": 2.12e-05, "seconds:write": 9.8664e-05, "seconds:free": 4.2139e-05, "seconds:select": 0.00036328, "seconds:allocate": 0.000222597, "jobs": 2.0, "resident": 72024064.0, "allocated": 0.0, "entry_points": 2.0, "sgprs": 16.0, "vgprs": 7.0, "spilled_sgprs": 0.0, "spilled_vgprs": 0.0, "scratch_bytes": 0.0, "lds_bytes": 0.0, "occupancy": 32.0, "instructions": 23.0, "valu": 9.0, "salu": 0.0, "smem": 0.0, "vmem": 14.0, "lds": 0.0, "branch": 0.0, "loops": 0.0, "uniform_branches": 0.0, "divergent_branches": 0.0, "cycles": 660.0}',36012032,'[]',X'D079B868D50E4637B6B55C96F186242586A78EA97684C0C5D4010000DB561C3AD2863938AC3C8138CA8BA23732B436378FD12E37C02D2137B84717371C511A37553E14378D019F37CDAD1E3745722B3732B1203765098437B3031F3794968A37F970163772DD3537519F18378A371037E06E2937D9312B38A62E9F37DAAD0639544CAD380000803F0060094C000000000000803F000000410000004000000000000000000000000000000000000080410000E0400000404000000000000000000000804000000000000000000000000000000000000000000080A3435E8024CD77FCDD4621553C49CD31CF4A84021D91DAFB38237C020000E1DF813A425EF338A4BA08398B4A0038F81E553731624A370DDA3337422832370AE34A3767AD32370FBD083895BD39372DC664376F933C37E141CF37D6E63837D29CBF372ACE2C3793717937767C313713C328376F3E3A37D1A172382A4EC237623F7639C3C212390000803F0060094C000000000000803F000000410000A0400000000000000000000000000000000000008041000080410000C04000000000000000000000204100000000000000000000000000000000000000000080A643');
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
CREATE INDEX ix_pipelines_run_id_first_job_id ON pipelines (run_id, first_job_id);
CREATE INDEX ix_pipelines_digest ON pipelines (digest);
CREATE INDEX ix_driver_results_listing_digest ON driver_results (listing_digest);
CREATE INDEX ix_job_figures_run_id_chunk_number ON job_figures (run_id, chunk_number);
CREATE INDEX ix_job_figures_driver_key ON job_figures (driver_key);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('chunks',11);
INSERT INTO "sqlite_sequence" VALUES('runs',5);
INSERT INTO "sqlite_sequence" VALUES('comparisons',2);
COMMIT;

package store

import "github.com/ecluse/ecluse/internal/job"

// AppendLog adds to the end of a job's log.
func (tx *Tx) AppendLog(id job.ID, data []byte) {
	tx.send("INSERT INTO logs SELECT CAST(? AS BIGINT), coalesce(max(upto), 0) + ?, ? FROM logs WHERE job = ?",
		int64(id), len(data), data, int64(id))
}

// Log returns a job's log from an offset: all that is left, or at least size bytes.
func (v *View) Log(id job.ID, offset int64, size int) (log []byte, all bool) {
	var upto int64
	var data []byte
	all = true
	v.scan("SELECT upto, data FROM logs WHERE job = ? AND upto > ? ORDER BY upto", []any{int64(id), offset},
		[]any{&upto, &data}, func() bool {
			if all = len(log) < size; all {
				log = append(log, data[max(0, int64(len(data))-(upto-offset)):]...)
			}
			return all
		})
	return log, all
}

// PutArtifactPart stores the part of an artifact that begins at an offset.
// The first part replaces any artifact of that name.
func (tx *Tx) PutArtifactPart(id job.ID, name string, offset int64, data []byte) {
	if offset == 0 {
		tx.DeleteArtifact(id, name)
	}
	tx.send("INSERT INTO artifacts VALUES (?, ?, ?, ?)", int64(id), name, offset+int64(len(data)), append([]byte{}, data...))
}

// DeleteArtifact removes an artifact.
func (tx *Tx) DeleteArtifact(id job.ID, name string) {
	tx.send("DELETE FROM artifacts WHERE job = ? AND name = ?", int64(id), name)
}

// Artifacts lists a job's artifacts by name.
func (v *View) Artifacts(id job.ID) []job.Artifact {
	return append([]job.Artifact{}, v.list(func(a *job.Artifact) []any { return []any{&a.Name, &a.Size} },
		"SELECT name, max(upto) FROM artifacts WHERE job = ? GROUP BY name ORDER BY name", int64(id))...)
}

// ArtifactPart returns the part of an artifact that begins at an offset, or nothing at its end.
func (v *View) ArtifactPart(id job.ID, name string, offset int64) (data []byte) {
	v.one("SELECT data FROM artifacts WHERE job = ? AND name = ? AND upto > ? ORDER BY upto LIMIT 1",
		[]any{int64(id), name, offset}, &data)
	return data
}

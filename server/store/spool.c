#include "store/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <openssl/evp.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

struct Spool {
    const char *folder;
    EVP_MD_CTX *hash;
    FILE *file;
    GMappedFile *mapped;
};

Spool *spool_new(const char *folder) {
    Spool *spool = g_new(Spool, 1);
    *spool = (Spool){folder, EVP_MD_CTX_new()};
    EVP_DigestInit(spool->hash, EVP_sha256());
    return spool;
}

void spool_free(Spool *spool) {
    EVP_MD_CTX_free(spool->hash);
    if (spool->file) {
        // Otherwise whoever lets go of the bytes last would wait for the file to be deleted.
        G_GNUC_UNUSED int emptied = ftruncate(fileno(spool->file), 0);
        fclose(spool->file);
    }
    g_clear_pointer(&spool->mapped, g_mapped_file_unref);
    g_free(spool);
}

static FILE *open_nameless(const char *folder) {
    g_autofree char *path = g_build_filename(folder, "upload-XXXXXX", NULL);
    int fd = mkostemp(path, O_CLOEXEC);
    if (fd < 0) {
        return NULL;
    }
    unlink(path);
    return fdopen(fd, "w+");
}

static void hash(Spool *spool, GBytes *piece) {
    EVP_DigestUpdate(spool->hash, g_bytes_get_data(piece, NULL), g_bytes_get_size(piece));
}

bool spool_add(Spool *spool, GBytes *piece, Error *error) {
    hash(spool, piece);
    size_t size = 0;
    const void *bytes = g_bytes_get_data(piece, &size);
    spool->file = spool->file ? spool->file : open_nameless(spool->folder);
    return (spool->file && (size == 0 || fwrite(bytes, size, 1, spool->file) == 1) &&
            fflush(spool->file) == 0) ||
           fail(error, ERROR_STORAGE, "cannot write to the data folder: %s", g_strerror(errno));
}

static GBytes *map(Spool *spool, Error *error) {
    g_autoptr(GError) problem = NULL;
    spool->mapped = g_mapped_file_new_from_fd(fileno(spool->file), false, &problem);
    if (!spool->mapped) {
        error_set(error, ERROR_STORAGE, "cannot read the upload back: %s", problem->message);
        return NULL;
    }
    return g_mapped_file_get_bytes(spool->mapped);
}

bool spool_finish(Spool *spool, GBytes *last_piece, StoredAsset *asset, Error *error) {
    if (spool->file) {
        asset->bytes = spool_add(spool, last_piece, error) ? map(spool, error) : NULL;
    } else {
        hash(spool, last_piece);
        asset->bytes = g_bytes_ref(last_piece);
    }
    EVP_DigestFinal(spool->hash, asset->digest.bytes, NULL);
    return asset->bytes != NULL;
}

void spool_rest(const Spool *spool) {
    if (spool->mapped) {
        madvise(g_mapped_file_get_contents(spool->mapped), g_mapped_file_get_length(spool->mapped),
                MADV_DONTNEED);
    }
}

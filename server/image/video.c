#include "image/video.h"

#include <assert.h>
#include <wels/codec_api.h>

#include "image/planes.h"

enum {
    BLOCK_SIDE = 16,
    // Level 5.2's largest frame, and the longest side that decoders in hardware commonly take.
    MOST_BLOCKS = 36864,
    LONGEST_SIDE = 4096,
    // With no rate control, this only picks the level that the stream declares.
    FRAMES_A_SECOND = 30,
    // OpenH264 refuses a frame of over two thirds of its planes' bytes. With this, none is.
    QUANTIZER_FOR_NOISE = 30,
    ROWS_A_BAND = 128,
};

struct Video {
    ISVCEncoder *encoder; // NULL after a failure
    SEncParamExt settings;
    Planes planes;
};

static int divide_up(int amount, int divisor) {
    return (amount + divisor - 1) / divisor;
}

bool video_can_encode(int width, int height) {
    return MIN(width, height) >= BLOCK_SIDE && MAX(width, height) <= LONGEST_SIDE &&
           divide_up(width, BLOCK_SIDE) * divide_up(height, BLOCK_SIDE) <= MOST_BLOCKS;
}

static void choose_settings(SEncParamExt *settings, int width, int height) {
    settings->iUsageType = CAMERA_VIDEO_REAL_TIME;
    settings->iPicWidth = width;
    settings->iPicHeight = height;
    settings->fMaxFrameRate = FRAMES_A_SECOND;
    settings->iRCMode = RC_OFF_MODE;
    settings->bEnableFrameSkip = false;
    settings->uiIntraPeriod = 0;
    // Each of these three would overrule the caller's key frames or quantizer.
    settings->bEnableSceneChangeDetect = false;
    settings->bEnableBackgroundDetection = false;
    settings->bEnableAdaptiveQuant = false;
    settings->eSpsPpsIdStrategy = CONSTANT_ID;
    settings->iEntropyCodingModeFlag = 1; // CABAC: a tenth to a fifth fewer bytes
    settings->iMultipleThreadIdc = 1;
    settings->iNumRefFrame = 1;
    settings->sSpatialLayers[0] = (SSpatialLayerConfig){
        .iVideoWidth = width,
        .iVideoHeight = height,
        .fFrameRate = FRAMES_A_SECOND,
        .uiProfileIdc = PRO_MAIN,
        // sRGB in BT.601's matrix. Untagged, a browser assumes BT.709's, and another curve.
        // The limited range would put flat colours out by up to 5 levels in Chromium, not 3.
        .bVideoSignalTypePresent = true,
        .uiVideoFormat = VF_UNDEF,
        .bFullRange = true,
        .bColorDescriptionPresent = true,
        .uiColorPrimaries = CP_BT709,
        .uiTransferCharacteristics = TRC_IEC61966_2_1,
        .uiColorMatrix = CM_SMPTE170M,
    };
}

static void stop_encoder(Video *video) {
    g_clear_pointer(&video->encoder, WelsDestroySVCEncoder);
}

static bool start_encoder(Video *video) {
    if (WelsCreateSVCEncoder(&video->encoder) != 0) {
        return false;
    }
    ISVCEncoder *encoder = video->encoder;
    (*encoder)->SetOption(encoder, ENCODER_OPTION_TRACE_LEVEL, &(int){WELS_LOG_QUIET});
    (*encoder)->GetDefaultParams(encoder, &video->settings);
    choose_settings(&video->settings, video->planes.width, video->planes.height);
    return (*encoder)->InitializeExt(encoder, &video->settings) == cmResultSuccess;
}

Video *video_new(int width, int height, Error *error) {
    if (!video_can_encode(width, height)) {
        error_set(error, ERROR_LIMIT, "H.264 cannot hold a %d x %d picture", width, height);
        return NULL;
    }
    g_autoptr(Video) video = g_new0(Video, 1);
    video->planes = planes_new(width + width % 2, height + height % 2);
    if (!start_encoder(video)) {
        error_set(error, ERROR_LIMIT, "no memory for a %d x %d H.264 encoder", width, height);
        return NULL;
    }
    return g_steal_pointer(&video);
}

void video_free(Video *video) {
    if (video) {
        stop_encoder(video);
        planes_clear(&video->planes);
        g_free(video);
    }
}

typedef struct {
    const Inset *picture;
    const Planes *planes;
} Conversion;

static void convert_band(void *data, size_t index) {
    const Conversion *conversion = data;
    int top = (int)index * ROWS_A_BAND;
    Planes band =
        planes_rows(conversion->planes, top, MIN(ROWS_A_BAND, conversion->planes->height - top));
    planes_fill(&band, conversion->picture, top);
}

static bool set_quantizer(Video *video, int quantizer) {
    int *current = &video->settings.sSpatialLayers[0].iDLayerQp;
    if (*current == quantizer) {
        return true;
    }
    *current = quantizer;
    return (*video->encoder)
               ->SetOption(video->encoder, ENCODER_OPTION_SVC_ENCODE_PARAM_EXT, &video->settings) ==
           cmResultSuccess;
}

static GBytes *join_layers(const SFrameBSInfo *frame) {
    GByteArray *unit = g_byte_array_sized_new((guint)frame->iFrameSizeInBytes);
    for (const SLayerBSInfo *layer = frame->sLayerInfo;
         layer < frame->sLayerInfo + frame->iLayerNum; layer++) {
        int size = 0;
        for (int i = 0; i < layer->iNalCount; i++) {
            size += layer->pNalLengthInByte[i];
        }
        g_byte_array_append(unit, layer->pBsBuf, (guint)size);
    }
    return g_byte_array_free_to_bytes(unit);
}

// OpenH264 is of no more use once it has failed, so the next frame starts another.
static GBytes *encode_planes(Video *video, int quantizer, bool key) {
    const Planes *planes = &video->planes;
    SSourcePicture source = {.iColorFormat = videoFormatI420,
                             .iStride = {planes->width, planes->width / 2, planes->width / 2},
                             .pData = {planes->y, planes->u, planes->v},
                             .iPicWidth = planes->width,
                             .iPicHeight = planes->height};
    SFrameBSInfo frame = {0};
    if ((video->encoder || start_encoder(video)) && set_quantizer(video, quantizer)) {
        ISVCEncoder *encoder = video->encoder;
        if (key) {
            (*encoder)->ForceIntraFrame(encoder, true);
        }
        if ((*encoder)->EncodeFrame(encoder, &source, &frame) == cmResultSuccess &&
            frame.eFrameType != videoFrameTypeSkip) {
            return join_layers(&frame);
        }
    }
    stop_encoder(video);
    return NULL;
}

GBytes *video_encode(Video *video, const Inset *picture, int quantizer, bool key, Pool *pool,
                     Lane lane, Error *error) {
    assert(picture->width + picture->width % 2 == video->planes.width);
    assert(picture->height + picture->height % 2 == video->planes.height);
    pool_for_each(pool, lane, (size_t)divide_up(picture->height, ROWS_A_BAND), convert_band,
                  &(Conversion){picture, &video->planes});
    quantizer = CLAMP(quantizer, VIDEO_FINEST_QUANTIZER, VIDEO_COARSEST_QUANTIZER);
    GBytes *unit = encode_planes(video, quantizer, key);
    unit = unit ? unit : encode_planes(video, MAX(quantizer, QUANTIZER_FOR_NOISE), true);
    if (!unit) {
        error_set(error, ERROR_LIMIT, "no memory to encode a %d x %d frame as H.264",
                  picture->width, picture->height);
    }
    return unit;
}

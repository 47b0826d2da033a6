#include "image/video.h"

#include <assert.h>
#include <libyuv/convert.h>
#include <string.h>
#include <wels/codec_api.h>

enum {
    BLOCK_SIDE = 16,
    // Level 5.2's largest frame, and the longest side that decoders in hardware commonly take.
    MOST_BLOCKS = 36864,
    LONGEST_SIDE = 4096,
    // With no rate control, this only picks the level that the stream declares.
    FRAMES_A_SECOND = 30,
    ROWS_A_BAND = 16,
};

struct Video {
    ISVCEncoder *encoder;
    SEncParamExt settings;
    SSourcePicture source; // owns its planes, which are one block
    int width, height;     // before padding
    bool owes_key;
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
    settings->bEnableSceneChangeDetect = false;
    settings->bEnableBackgroundDetection = false;
    settings->bEnableAdaptiveQuant = false;
    settings->eSpsPpsIdStrategy = CONSTANT_ID;
    settings->iEntropyCodingModeFlag = 1;
    settings->iMultipleThreadIdc = 1;
    settings->iNumRefFrame = 1;
    settings->sSpatialLayers[0] = (SSpatialLayerConfig){
        .iVideoWidth = width,
        .iVideoHeight = height,
        .fFrameRate = FRAMES_A_SECOND,
        .uiProfileIdc = PRO_MAIN,
        .bVideoSignalTypePresent = true,
        .uiVideoFormat = VF_UNDEF,
        .bColorDescriptionPresent = true,
        .uiColorPrimaries = CP_BT709,
        .uiTransferCharacteristics = TRC_IEC61966_2_1,
        .uiColorMatrix = CM_SMPTE170M,
    };
}

static SSourcePicture source_new(int width, int height) {
    size_t area = (size_t)width * height;
    uint8_t *planes = g_malloc(area * 3 / 2);
    return (SSourcePicture){.iColorFormat = videoFormatI420,
                            .iStride = {width, width / 2, width / 2},
                            .pData = {planes, planes + area, planes + area * 5 / 4},
                            .iPicWidth = width,
                            .iPicHeight = height};
}

Video *video_new(int width, int height, Error *error) {
    if (!video_can_encode(width, height)) {
        error_set(error, ERROR_LIMIT, "H.264 cannot hold a %d x %d picture", width, height);
        return NULL;
    }
    g_autoptr(Video) video = g_new(Video, 1);
    *video = (Video){.source = source_new(width + width % 2, height + height % 2), width, height};
    if (WelsCreateSVCEncoder(&video->encoder) == 0) {
        ISVCEncoder *encoder = video->encoder;
        (*encoder)->SetOption(encoder, ENCODER_OPTION_TRACE_LEVEL, &(int){WELS_LOG_QUIET});
        (*encoder)->GetDefaultParams(encoder, &video->settings);
        choose_settings(&video->settings, video->source.iPicWidth, video->source.iPicHeight);
        if ((*encoder)->InitializeExt(encoder, &video->settings) == cmResultSuccess) {
            return g_steal_pointer(&video);
        }
    }
    error_set(error, ERROR_LIMIT, "no memory for a %d x %d H.264 encoder", width, height);
    return NULL;
}

void video_free(Video *video) {
    if (video) {
        WelsDestroySVCEncoder(video->encoder);
        g_free(video->source.pData[0]);
        g_free(video);
    }
}

typedef struct {
    const Inset *picture;
    const SSourcePicture *source;
} Conversion;

static void convert_band(void *data, size_t index) {
    const Inset *picture = ((const Conversion *)data)->picture;
    const SSourcePicture *source = ((const Conversion *)data)->source;
    int top = (int)index * ROWS_A_BAND, rows = MIN(ROWS_A_BAND, picture->height - top);
    int stride = source->iPicWidth;
    uint8_t *luma = source->pData[0] + (size_t)top * stride;
    size_t chroma = (size_t)top * stride / 4;
    g_autofree uint8_t *buffer = NULL;
    // libyuv names a format by its bytes from last to first.
    ABGRToI420(inset_rows(picture, top, rows, &buffer), picture->width * 4, luma, stride,
               source->pData[1] + chroma, stride / 2, source->pData[2] + chroma, stride / 2,
               picture->width, rows);
    for (int y = 0; y < rows; y++, luma += stride) {
        luma[stride - 1] = luma[picture->width - 1];
    }
    if (rows % 2) {
        memcpy(luma, luma - stride, (size_t)stride);
    }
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

GBytes *video_encode(Video *video, const Inset *picture, int quantizer, bool key, Pool *pool,
                     Lane lane, Error *error) {
    assert(picture->width == video->width && picture->height == video->height);
    pool_for_each(pool, lane, (size_t)divide_up(picture->height, ROWS_A_BAND), convert_band,
                  &(Conversion){picture, &video->source});
    ISVCEncoder *encoder = video->encoder;
    if (key || video->owes_key) {
        (*encoder)->ForceIntraFrame(encoder, true);
    }
    SFrameBSInfo frame = {0};
    video->source.uiTimeStamp += 1000 / FRAMES_A_SECOND;
    video->owes_key =
        !set_quantizer(video, CLAMP(quantizer, VIDEO_FINEST_QUANTIZER, VIDEO_COARSEST_QUANTIZER)) ||
        (*encoder)->EncodeFrame(encoder, &video->source, &frame) != cmResultSuccess ||
        frame.eFrameType == videoFrameTypeSkip;
    if (video->owes_key) {
        error_set(error, ERROR_INTERNAL, "cannot encode a %d x %d frame as H.264", video->width,
                  video->height);
        return NULL;
    }
    return join_layers(&frame);
}

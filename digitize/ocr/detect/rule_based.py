from digitize.ocr.detect import default_detector as default_detector
